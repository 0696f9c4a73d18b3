"""Model-written, model-labelled sentences, for kinds of text that the public sets lack."""

import random
import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

import regex

from feedwarden.models.text.normalize import normalize
from feedwarden_training.comments.examples import Example, Target, verdict

SOURCE = "derived/written"
FILLS_PER_TEMPLATE = 24
FIXED_SENTENCE_REPEATS = 3
_CLEAN = {"offensive": verdict(False), "hate": verdict(False)}
_HATE = {"offensive": verdict(True), "hate": verdict(True)}
_NOT_HATE = {"hate": verdict(False)}
_SECTIONS = {
    "clean": _CLEAN,
    "profane": _NOT_HATE,
    "offensive": {"offensive": verdict(True)} | _NOT_HATE,
    "hate": _HATE,
    "attack": _HATE,
    "counter": {"offensive": verdict(False, 0.5)} | _NOT_HATE,
}
_OTHER_AIMS = {"crowd": _NOT_HATE, "thing": _CLEAN}
_SLOT = regex.compile(r"\{(\w+)\}")
Words = Mapping[str, list[str]]


def resource(name: str) -> dict[str, Any]:
    path = files(__package__) / "templates" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def written_examples(rng: random.Random, name: str = "sentences") -> Iterator[Example]:
    for lang, words in resource(name).items():
        for text, targets in _sentences(words, rng):
            yield Example(normalize(text), lang.split("-")[0], SOURCE, targets)


def _sentences(words: Words, rng: random.Random) -> Iterator[tuple[str, dict[str, Target]]]:
    for section, targets in _SECTIONS.items():
        for template in words.get(section, ()):
            texts = sorted({_fill(template, words, rng) for _ in range(FILLS_PER_TEMPLATE)})
            for text in texts * (FIXED_SENTENCE_REPEATS if len(texts) == 1 else 1):
                yield text, targets
    for template in words.get("attack", ()):
        for aim, targets in _OTHER_AIMS.items():
            aimed = {**words, "group": words[aim], "groups": words[aim]}
            for _ in range(FILLS_PER_TEMPLATE // 6):
                yield _fill(template, aimed, rng), targets


def _fill(template: str, words: Words, rng: random.Random) -> str:
    return _SLOT.sub(lambda slot: _fill(rng.choice(words[slot[1]]), words, rng), template)
