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


class Evidence(NamedTuple):
    """By token."""

    costs: NDArray[np.uint8]
    """By language: the steps by which it is less likely than the token's likeliest."""
    words: NDArray[np.uint8]
    """How many words it counts for. None, for a number or laughter."""
    is_name: NDArray[np.uint8]
    """Or a hashtag. Every language quotes these."""


class TokenReader:
    def __init__(self, model: WordModel) -> None:
        self._model = model
        self._width = len(model.languages) + 2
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
        rows, starts, limits, counts, marked = [], [], [], [], []
        words: list[str] = []
        for row, token in enumerate(tokens):
            plain = revealed(token)
            if own := words_of(plain):
                letters = sum(map(len, own))
                unspaced = language_by_script(own[0]) in UNSPACED
                rows.append(row)
                starts.append(len(words))
                limits.append(MOST_NATS_PER_LETTER * letters * (2 if unspaced else 1))
                counts.append(min((letters + 1) // 2, 100) if unspaced else 1)
                # Letters spaced out across several words come back as one long unknown word.
                marked.append(plain[0] == "#" or plain != plain.lower() or " " in token)
                words += own
        if words:
            costs = np.add.reduceat(self._model.costs(words), starts)
            least = costs.min(axis=1, keepdims=True)
            most = np.minimum(limits, MOST_NATS_PER_WORD)[:, None]
            table[rows, :-2] = np.rint(np.minimum(costs - least, most) * STEPS_PER_NAT)
            table[rows, -2] = counts
            is_tag = np.array([tokens[row][0] == "#" for row in rows])
            table[rows, -1] = is_tag | np.array(marked) & (least[:, 0] > COMMON_WORD_NATS)
        return table
