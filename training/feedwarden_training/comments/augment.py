"""Derived and model-written rows, for what the public sets under-represent."""

import random
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import regex
from anyascii import anyascii
from msgspec.structs import replace

from feedwarden.models.text.normalize import normalize
from feedwarden_training.comments.examples import Example, verdict

FILLS_PER_TEMPLATE = 24
FIXED_SENTENCE_REPEATS = 3
_SECTIONS = {
    "clean": {"offensive": verdict(False), "hate": verdict(False)},
    "offensive": {"offensive": verdict(True), "hate": verdict(False)},
    "hate": {"offensive": verdict(True), "hate": verdict(True)},
    "counter": {"offensive": verdict(False, 0.5), "hate": verdict(False)},
}
_SLOT = regex.compile(r"\{(\w+)\}")
_DEVANAGARI_WORD = regex.compile(r"\p{Devanagari}+")
_BARE_CONSONANT = regex.compile(r"[क-ह]़?(?=[क-हंँ])")


def derived(corpus: list[Example], rng: random.Random) -> list[Example]:
    written = list(written_examples(rng))
    return [
        *written,
        *_code_switched(corpus, rng, count=6000),
        *_romanised(corpus, rng, count=2500),
        *_misspelt(corpus + written * 3, rng, count=3000),
        *_buried(corpus + written * 3, rng, count=2400),
    ]


def _resource(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "written" / name).read_text(encoding="utf-8"))


def written_examples(rng: random.Random) -> Iterator[Example]:
    def fill(template: str, words: dict[str, list[str]]) -> str:
        return _SLOT.sub(lambda slot: fill(rng.choice(words[slot[1]]), words), template)

    for lang, words in _resource("sentences.toml").items():
        for section, targets in _SECTIONS.items():
            for template in words.get(section, ()):
                texts = sorted({fill(template, words) for _ in range(FILLS_PER_TEMPLATE)})
                for text in texts * (FIXED_SENTENCE_REPEATS if len(texts) == 1 else 1):
                    yield Example(normalize(text), lang.split("-")[0], "derived/written", targets)


def _sample(rows: list[Example], rng: random.Random, count: int) -> list[Example]:
    return rng.sample(rows, min(count, len(rows)))


def _judged(example: Example) -> dict[str, int]:
    """The offence and hate labels that were given, not implied."""
    return {
        task: target.label
        for task, target in example.targets.items()
        if task != "sentiment" and target.weight == 1
    }


def _code_switched(corpus: list[Example], rng: random.Random, count: int) -> Iterator[Example]:
    hindi = {word: forms.split() for word, forms in _resource("hinglish.toml").items()}

    def switchable(example: Example) -> bool:
        words = example.text.split()
        return len(words) < 20 and sum(word in hindi for word in words) >= 0.4 * len(words)

    english = [each for each in corpus if each.lang == "en" and _judged(each) and switchable(each)]
    for example in _sample(english, rng, count):
        words = [
            rng.choice(hindi[word]).replace("-", " ")
            if word in hindi and rng.random() < 0.9
            else word
            for word in regex.findall(r"[\w']+|\S", example.text)
            if word not in ("the", "a", "an")
        ]
        yield replace(example, text=" ".join(words), lang="hi", source="derived/code-switched")


def _romanised(corpus: list[Example], rng: random.Random, count: int) -> Iterator[Example]:
    def romanise(word: regex.Match[str]) -> str:
        # A consonant with no vowel sign is spoken with "a", except at the end of a word.
        return anyascii(_BARE_CONSONANT.sub(r"\g<0>a", word[0]).replace("ं", "n")).lower()

    devanagari = [each for each in corpus if _DEVANAGARI_WORD.search(each.text)]
    for example in _sample(devanagari, rng, count):
        yield replace(
            example, text=_DEVANAGARI_WORD.sub(romanise, example.text), source="derived/romanised"
        )


def _misspelt(corpus: list[Example], rng: random.Random, count: int) -> Iterator[Example]:
    """Slips and disguises that normalisation cannot undo."""

    def slip(word: str) -> str:
        at = rng.randrange(1, len(word) - 2)
        head, first, second, tail = word[:at], word[at], word[at + 1], word[at + 2 :]
        middles = (second + first, second, "*" + second, f"{first} {second}", first * 2 + second)
        return head + rng.choice(middles) + tail

    short = [each for each in corpus if _judged(each) and len(each.text) < 90]
    for example in _sample([each for each in short if each.lang in ("en", "fr")], rng, count):
        text = "".join(
            (slip(word) if len(word) > 3 and rng.random() < 0.25 else word)
            + ("" if rng.random() < 0.08 else " ")
            for word in example.text.split()
        )
        yield replace(example, text=text.strip(), source="derived/misspelt")


def _buried(corpus: list[Example], rng: random.Random, count: int) -> Iterator[Example]:
    """A judged sentence among harmless ones keeps its verdict."""
    harmless: dict[str, list[str]] = {}
    for each in corpus:
        if _judged(each) == {"offensive": 0, "hate": 0} or each.source == "french_books":
            harmless.setdefault(each.lang, []).append(each.text[:120])
    short = [each for each in corpus if _judged(each) and len(each.text) < 80]
    for example in _sample([each for each in short if each.lang in harmless], rng, count):
        parts = rng.choices(harmless[example.lang], k=2)
        parts.insert(rng.randrange(3), example.text)
        targets = {task: each for task, each in example.targets.items() if task != "sentiment"}
        yield Example(" ".join(parts), example.lang, "derived/buried", targets)
