"""What every tier says about held-out comments: the input of calibration."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from feedwarden.models.bundle import BaseModel
from feedwarden.models.comment.cascade import Logits
from feedwarden.models.comment.encoder_tiers import EncoderTiers
from feedwarden.models.comment.model import WINDOWS_AT_ONCE
from feedwarden.models.comment.ngram_tier import NgramTier
from feedwarden.models.comment.reading import whole_text_logits
from feedwarden.models.comment.windows import windows
from feedwarden.models.contract import Hardware
from feedwarden.models.language.detector import LanguageDetector
from feedwarden_training.comments.examples import class_index
from feedwarden_training.comments.translated import translated_sets
from feedwarden_training.datasets import Row, read_sets


@dataclass(frozen=True)
class Observations:
    """Parallel arrays, with an entry per labelled text."""

    source: NDArray[np.str_]
    task: NDArray[np.str_]
    label: NDArray[np.intp]
    language: NDArray[np.str_]
    raw: Logits
    """Uncalibrated, by text, tier and output."""

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Observations":
        return Observations(**{name: values[rows] for name, values in vars(self).items()})


def validation_sets(data: Path, rows_per_set: int, seed: int) -> dict[str, list[Row]]:
    rng = random.Random(seed)
    sets = read_sets(data / "comments", "valid") | translated_sets(data, "valid", seed)
    return {
        name: rng.sample(rows, min(len(rows), rows_per_set)) for name, rows in sets.items() if rows
    }


def detect_languages(texts: list[str], bundle: Path) -> list[str]:
    """As they are routed: text too short to have a language counts as English."""
    detected = LanguageDetector(bundle / "language").detect(texts, [None] * len(texts))
    return [each.language or "en" for each in detected]


def observe(
    sets: Mapping[str, Sequence[Row]],
    bundle: Path,
    encoder_key: str,
    base: BaseModel,
    only: Collection[str] | None = None,
) -> Observations:
    """Of the texts that are not blank and, if `only` is given, are in those languages."""
    encoder = EncoderTiers(base, bundle / f"{encoder_key}.safetensors", Hardware())
    named = [(name, row) for name, rows in sets.items() for row in rows]
    detected = detect_languages([row.text for _, row in named], bundle)
    kept = [
        (name, row, language, cut)
        for (name, row), language in zip(named, detected, strict=True)
        if (only is None or language in only) and (cut := windows(row.text))
    ]
    names, rows, spoken, parts = zip(*kept, strict=True)
    languages = np.array(spoken)
    forms = [form for each in parts for _, form in each]
    lengths, counts = (
        np.array([len(each) for each in forms]),
        np.array([len(each) for each in parts]),
    )
    ngrams, form_languages, chunks = NgramTier(bundle), languages.repeat(counts).tolist(), []
    for start in range(0, len(forms), WINDOWS_AT_ONCE):
        chunk = slice(start, start + WINDOWS_AT_ONCE)
        first = ngrams.logits(forms[chunk], form_languages[chunk])
        early, states = encoder.run(0, encoder.embed(forms[chunk]))
        chunks.append(np.stack([first, early, encoder.run(1, states)[0]]))
    tiers = [
        whole_text_logits(each, lengths, counts, for_labels=True)
        for each in np.concatenate(chunks, axis=1)
    ]
    return Observations(
        source=np.array(names),
        task=np.array([row.task for row in rows]),
        label=np.array([class_index(row.task, row.label) for row in rows]),
        language=languages,
        raw=np.stack(tiers, axis=1).astype(np.float32),
    )
