"""The people, groups and organisations that a text names, by spaCy."""

import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import numpy as np
import regex

from feedwarden.events.alert import Entity
from feedwarden.models.export import exported
from feedwarden.services.programs import conda_prefix

ENTITY_TYPES = ("PERSON", "NORP", "ORG")
_PIPELINE, _VERSION = "en_core_web_lg", "3.8.0"
_MAX_CHARS = 4000
_SHOUTED = regex.compile(r"\b[A-Z][A-Z'’]*(?:\W+[A-Z][A-Z'’]*\b)+")


def spacy_folder() -> Path:
    """spaCy's large English pipeline, which is published on conda-forge and not on PyPI."""
    prefix = conda_prefix(f"spacy-model-{_PIPELINE}=={_VERSION}")
    return next(prefix.glob(f"lib/python*/site-packages/{_PIPELINE}/{_PIPELINE}-{_VERSION}"))


def build(folder: Path, source: str) -> None:
    """Keep the recogniser alone, with its word vectors in a file that can be mapped into memory."""
    others = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    _spacy().load(source, exclude=others).to_disk(folder)
    (folder / "vocab" / "vectors").rename(folder / "vectors.npy")
    (folder / "vocab" / "strings.json").write_text("[]")


class EntityFinder:
    def __init__(self) -> None:
        builder = "feedwarden.models.image.entities:build"
        folder = exported(f"{_PIPELINE}-{_VERSION}-entities-1", builder, str(spacy_folder()))
        self._nlp = _spacy().load(folder)
        self._nlp.vocab.vectors.data = np.asarray(np.load(folder / "vectors.npy", mmap_mode="r"))

    def find(self, text: str) -> list[Entity]:
        # spaCy learned from news, where a run of capitals is an organisation's name.
        plain = _SHOUTED.sub(lambda run: run[0].title(), text[:_MAX_CHARS])
        # Outside a memory zone, the vocabulary keeps every word that it has ever seen.
        with self._nlp.memory_zone():
            return [
                Entity(text[each.start_char : each.end_char], each.label_)
                for each in self._nlp(plain).ents
                if each.label_ in ENTITY_TYPES
            ]


def entity_counts(entities: Sequence[Entity]) -> list[int]:
    """Words by type, as the CASE 2023 paper counts them: "Adolf Putin" is two."""
    return [
        sum(len(each.text.split()) for each in entities if each.type == kind)
        for kind in ENTITY_TYPES
    ]


def _spacy() -> ModuleType:
    """spaCy imports PyTorch wherever it is installed, at a cost of seconds and 500 MB."""
    hidden = "torch" not in sys.modules
    if hidden:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        import spacy
    finally:
        if hidden:
            del sys.modules["torch"]
    module: ModuleType = spacy
    return module
