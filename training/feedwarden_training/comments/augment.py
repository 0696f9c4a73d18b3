"""Altered copies of rows, for what the public sets under-represent."""

import random
from collections.abc import Iterator

import regex
from anyascii import anyascii
from msgspec.structs import replace

from feedwarden_training.comments import hinglish
from feedwarden_training.comments.examples import Example
from feedwarden_training.comments.written import written_examples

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


def contrasts(rng: random.Random) -> list[Example]:
    """Sentences that differ in their target or stance alone, some of them misspelt."""
    written = [each for _ in range(2) for each in written_examples(rng, "contrasts")]
    return [*written, *_misspelt(written, rng, count=3000)]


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
    short = (each for each in corpus if each.lang == "en" and len(each.text) < 110)
    english = [each for each in short if _judged(each) and hinglish.is_switchable(each.text)]
    for example in _sample(english, rng, count):
        text = hinglish.switched(example.text, rng)
        yield replace(example, text=text, lang="hi", source="derived/code-switched")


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
    for example in _sample([each for each in short if each.lang in ("en", "fr", "hi")], rng, count):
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
