"""How likely a word is in each language: by its frequency, or else by its spelling."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from feedwarden.errors import SetupError
from feedwarden.models.language.scripts import language_by_script

WEIGHTS = "words.safetensors"
LANGUAGES = "languages.json"
ORDER = 4
STEPS_PER_NAT = 8
"""Costs, which are negative log probabilities, are stored as whole steps."""
_PRIME = np.uint32(16777619)
_UNSEEN_LETTER = 12 * STEPS_PER_NAT
_COMMON_IN_ENGLISH, _DOUBT = 11.5, 2.5
_FROM_SIBLING = 1.0
_BY_SCRIPT, _IMPOSSIBLE = 12.0, 1000.0


class Language(msgspec.Struct, frozen=True, omit_defaults=True):
    """A column of the model. The first is English. Several may share a code."""

    code: str
    expected: bool
    """Whether feeds are presumed to hold it. Any other language needs more evidence."""
    often_mixed: bool
    """Whether English words are usual in it, so that fewer signs of them suffice."""
    spelling: int
    """Its column in the letter model."""
    unlisted: float
    """The cost in nats of a word not being in the lexicon."""
    sibling: int | None = None
    """The column of a language whose words it may use too, for want of a full list of its own."""


def word_keys(words: Sequence[str]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(word.encode()) for word in words], np.uint32)


def ngram_keys(text: str) -> list[NDArray[np.uint32]]:
    """By length from 1: the keys of the n-grams that start at each position."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    keys = [codes]
    for length in range(1, ORDER):
        keys.append(keys[-1][:-1] * _PRIME + codes[length:])
    return keys


class WordModel:
    def __init__(self, folder: Path) -> None:
        try:
            listed = (folder / LANGUAGES).read_bytes()
            self.languages = msgspec.json.decode(listed, type=list[Language])
            self._tables = load_file(folder / WEIGHTS)
        except (OSError, msgspec.DecodeError, SafetensorError) as error:
            raise SetupError(f"{folder} is not a readable language model: {error}") from error
        self._spelling = np.array([each.spelling for each in self.languages])
        self._unlisted = np.array([each.unlisted for each in self.languages], np.float32)
        self._doubt = np.array([_DOUBT * each.expected for each in self.languages], np.float32)
        self._borrowers = [at for at, each in enumerate(self.languages) if each.sibling]
        self._siblings = [each.sibling for each in self.languages if each.sibling]
        self.columns = {each.code: at for at, each in reversed(list(enumerate(self.languages)))}
        """By code, the first language that has it."""

    def costs(self, words: Sequence[str]) -> NDArray[np.float32]:
        """In nats, by word and language. There must be a word."""
        costs = self._spelling_costs(words)[:, self._spelling] + self._unlisted
        keys, listed = word_keys(words), self._tables["word_keys"]
        first = np.searchsorted(listed, keys)
        counts = np.searchsorted(listed, keys, "right") - first
        rows = np.repeat(np.arange(len(words)), counts)
        entries = np.arange(len(rows)) + np.repeat(first - counts.cumsum() + counts, counts)
        columns = self._tables["word_languages"][entries]
        known = self._tables["word_costs"][entries] / np.float32(STEPS_PER_NAT)
        # An expected language lists every common English word that it shares, so its spelling
        # overrates the others.
        costs[rows[(columns == 0) & (known < _COMMON_IN_ENGLISH)]] += self._doubt
        costs[rows, columns] = np.minimum(known, costs[rows, columns])
        borrowed = costs[:, self._siblings] + _FROM_SIBLING
        costs[:, self._borrowers] = np.minimum(costs[:, self._borrowers], borrowed)
        for row, word in enumerate(words):
            if code := language_by_script(word):
                costs[row] = _IMPOSSIBLE
                costs[row, self.columns[code]] = _BY_SCRIPT
        return costs

    def _spelling_costs(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Each letter, and each word's end, costs what the longest listed n-gram up to it says."""
        text = f" {' '.join(words)} "
        listed = self._tables["ngram_keys"]
        rows = np.full(len(text), -1)
        for before, keys in reversed(list(enumerate(ngram_keys(text)))):
            unsettled = np.flatnonzero(rows[before:] < 0)
            at = np.minimum(np.searchsorted(listed, keys[unsettled]), len(listed) - 1)
            rows[unsettled + before] = np.where(listed[at] == keys[unsettled], at, -1)
        steps = self._tables["ngram_costs"][rows[1:]]
        steps[rows[1:] < 0] = _UNSEEN_LETTER
        starts = np.cumsum([0, *(len(word) + 1 for word in words[:-1])])
        totals: NDArray[np.float32] = np.add.reduceat(steps, starts, dtype=np.float32)
        return totals / np.float32(STEPS_PER_NAT)
