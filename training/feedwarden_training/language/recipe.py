"""Turn lexicons into the detector's tables. Nothing is random, so a rebuild repeats them."""

import heapq
import math
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from feedwarden.models.language.word_model import (
    LANGUAGES,
    ORDER,
    STEPS_PER_NAT,
    WEIGHTS,
    Language,
    ngram_keys,
    word_keys,
)
from feedwarden_training.language.lexicons import Lexicon

NGRAMS = 45_000
SPELLING_WORDS = 25_000
_SMOOTHING = 10
_ALPHABET = 2_000
_LEAST_UNLISTED = 0.04
_OWN_SPELLING_WORDS = 200
_SKETCH_WEIGHT = 15
_UNLISTED_IN_BOTH = 1.0
"""In nats: how far a word that neither lists favours the expected one of two siblings."""


def write_model(lexicons: list[Lexicon], folder: Path) -> None:
    spelled = [each for each in lexicons if each.spelled_like is None]
    counts = [_ngram_counts(_commonest(each, SPELLING_WORDS)) for each in spelled]
    pooled = _ngram_counts([word for each in spelled for word in _commonest(each, 2_000)])
    # The pooled column comes next, and takes `und` from any lexicon of that code.
    column = {each.code: at for at, each in enumerate(spelled)} | {"und": len(spelled)}
    counts.append(pooled)
    english = set(_commonest(lexicons[0], SPELLING_WORDS))
    languages: list[Language] = []
    words, columns, shares = [], [], []
    for at, lexicon in enumerate(lexicons):
        kept = _commonest(lexicon, lexicon.size)
        if lexicon.expected:
            # Unlisted, a rare word that English shares, such as `fauna`, would count as English.
            kept += sorted(english.intersection(lexicon.words).difference(kept))
        words += kept
        columns += [at] * len(kept)
        shares += [lexicon.words[word] for word in kept]
        # Hindi has a full distribution in each of its two scripts.
        listed = sum(lexicon.words[word] for word in kept) / (2 if lexicon.code == "hi" else 1)
        unlisted = round(-math.log(max(1 - listed, _LEAST_UNLISTED)), 2)
        like = lexicon.spelled_like
        spelling = column[like] if like else [*map(id, spelled)].index(id(lexicon))
        if like and len(kept) >= _OWN_SPELLING_WORDS:
            # A long sketch bends its neighbour's spelling towards its own letters and endings.
            counts.append(counts[spelling] + _ngram_counts(kept * _SKETCH_WEIGHT))
            spelling = len(counts) - 1
        sibling = None
        if lexicon.sibling:
            sibling = [each.code for each in lexicons].index(lexicon.sibling)
            unlisted = round(languages[sibling].unlisted + _UNLISTED_IN_BOTH, 2)
        traits = (lexicon.code, lexicon.expected, lexicon.often_mixed)
        languages.append(Language(*traits, spelling, unlisted, sibling))
    keys = word_keys(words)
    order = np.argsort(keys, kind="stable")
    tables: dict[str, NDArray[Any]] = {
        "word_keys": keys[order],
        "word_languages": np.array(columns, np.uint8)[order],
        "word_costs": _steps(np.array(shares))[order],
        **_letter_model(counts),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(save(tables))
    lines = b",\n".join(map(msgspec.json.encode, languages))
    (folder / LANGUAGES).write_bytes(b"[\n" + lines + b"\n]\n")


def _commonest(lexicon: Lexicon, count: int) -> list[str]:
    return heapq.nlargest(count, sorted(lexicon.words), key=lexicon.words.__getitem__)


def _ngram_counts(words: list[str]) -> Counter[str]:
    """Each word counts once: unlisted words are spelled like rare ones, not like common ones."""
    text = f" {' '.join(words)} "
    counts = Counter(text[1:])
    for length in range(2, ORDER + 1):
        counts.update(map("".join, zip(*(text[at:] for at in range(length)), strict=False)))
    return Counter({gram: count for gram, count in counts.items() if " " not in gram[1:-1]})


def _letter_model(counts: list[Counter[str]]) -> dict[str, NDArray[Any]]:
    """P(last letter | those before) for the n-grams that matter most in any language."""
    weight: dict[str, float] = {}
    for each in counts:
        total = each.total()
        for gram, count in each.items():
            weight[gram] = max(weight.get(gram, 0), count / total)
    # No n-gram outweighs its parts, and the shorter wins a tie, so every part is kept too.
    grams = sorted(weight, key=lambda gram: (-weight[gram], len(gram), gram))[:NGRAMS]
    row = {gram: at for at, gram in enumerate(grams)}
    seen = np.array([[each.get(gram, 0) for gram in grams] for each in counts], float).T
    lengths = np.array([len(gram) for gram in grams])
    letters = seen[lengths == 1].sum(axis=0)
    chances = (seen + _SMOOTHING / _ALPHABET) / (letters + _SMOOTHING)
    for length in range(2, ORDER + 1):
        rows = np.flatnonzero(lengths == length)
        shorter = chances[[row[grams[at][1:]] for at in rows]]
        contexts = seen[[row[grams[at][:-1]] for at in rows]]
        chances[rows] = (seen[rows] + _SMOOTHING * shorter) / (contexts + _SMOOTHING)
    keys = np.array([ngram_keys(gram)[len(gram) - 1][0] for gram in grams], np.uint32)
    order = np.argsort(keys, kind="stable")
    return {"ngram_keys": keys[order], "ngram_costs": np.ascontiguousarray(_steps(chances)[order])}


def _steps(chances: NDArray[np.float64]) -> NDArray[np.uint8]:
    steps: NDArray[np.uint8] = np.rint(-np.log(chances) * STEPS_PER_NAT).clip(0, 255).astype("u1")
    return steps
