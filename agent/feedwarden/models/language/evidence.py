"""What each token says about its language, remembered for the tokens that recur."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from feedwarden.models.language.scripts import UNSPACED, language_by_script
from feedwarden.models.language.tokens import revealed, words_of
from feedwarden.models.language.word_model import STEPS_PER_NAT, WordModel

REMEMBERED_TOKENS = 100_000
# One odd word, such as a typing error, must not outvote a sentence.
MOST_NATS_PER_WORD = 12.0
MOST_NATS_PER_LETTER = 3.0
COMMON_WORD_NATS = 9.0
"""A word that costs less than this is no name, even with a capital."""
FAMOUS_NATS = 1.5
"""The romanised lexicons come from fans' comments, where names are this much commoner."""
ENGLISH_WORD_NATS = 12.8
"""A word that costs more than this in English merely looks English."""

CAPITALISED, RARE, HASHTAG, ENGLISH_WORD = 1, 2, 4, 8


class Evidence(NamedTuple):
    """By token."""

    costs: NDArray[np.uint8]
    """By language: the steps by which it is less likely than the token's likeliest."""
    words: NDArray[np.uint8]
    """How many words it counts for. Zero for a number or laughter."""
    marks: NDArray[np.uint8]
    """A sum of the flags above."""


class TokenReader:
    def __init__(self, model: WordModel) -> None:
        self._model = model
        self._width = len(model.languages) + 2
        self._common = np.array(
            [COMMON_WORD_NATS - FAMOUS_NATS * each.often_mixed for each in model.languages]
        )
        self._rows: dict[str, bytes] = {}

    def read(self, tokens: Sequence[str]) -> Evidence:
        if len(self._rows) > REMEMBERED_TOKENS:
            self._rows = {}
        rows = self._rows
        if unseen := list(set(tokens).difference(rows)):
            rows.update(zip(unseen, map(bytes, self._computed(unseen)), strict=True))
        table = np.frombuffer(b"".join(map(rows.__getitem__, tokens)), np.uint8)
        table = table.reshape(len(tokens), self._width)
        return Evidence(table[:, :-2], table[:, -2], table[:, -1])

    def _computed(self, tokens: list[str]) -> NDArray[np.uint8]:
        table = np.zeros((len(tokens), self._width), np.uint8)
        words: list[str] = []
        facts = []
        for row, token in enumerate(tokens):
            plain = revealed(token)
            if own := words_of(plain):
                letters, count = sum(map(len, own)), 1
                if (script := language_by_script(own[0])) in UNSPACED:
                    count = min((letters + 1) // 2, 100)
                    # A Han character is a word, while a lone kana is often part of a smiley.
                    letters *= 4 if script == "zh" else 1
                capitalised = letters > 1 and plain != plain.lower()
                marks = HASHTAG if token[0] == "#" else CAPITALISED * capitalised
                facts.append((row, len(words), len(own), letters, count, marks, " " in token))
                words += own
        if words:
            rows, starts, parts, letters_in, counts, flags, spaced = np.array(facts).T
            costs = np.add.reduceat(self._model.costs(words), starts)
            least = costs.min(axis=1)
            most = np.minimum(MOST_NATS_PER_LETTER * letters_in, MOST_NATS_PER_WORD)
            excess = np.minimum(costs - least[:, None], most[:, None])
            table[rows, :-2] = np.rint(excess * STEPS_PER_NAT)
            # Several words with their letters spaced out run together into one of no language.
            table[rows, -2] = np.where(spaced & (least > ENGLISH_WORD_NATS), 0, counts)
            is_english = costs[:, 0] < ENGLISH_WORD_NATS * parts
            is_rare = least > self._common[costs.argmin(axis=1)]
            table[rows, -1] = flags + RARE * is_rare + ENGLISH_WORD * is_english
        return table
