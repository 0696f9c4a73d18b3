"""A text's language, whether it is mixed with English, and which words are in which.

The likeliest language other than English is chosen first, letting any word be English instead.
A two-state Viterbi pass then divides the words between that language and English.
"""

import math
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from feedwarden.events.decision import Span
from feedwarden.models.language.evidence import (
    CAPITALISED,
    ENGLISH_WORD,
    HASHTAG,
    RARE,
    TokenReader,
)
from feedwarden.models.language.tokens import tokens_of
from feedwarden.models.language.word_model import STEPS_PER_NAT, WordModel

ENGLISH = "en"
_CHARACTERS_AT_ONCE = 50_000

# In nats. Chosen on the validation sets of `feedwarden evaluate language --split valid`.
BORROWING = 3.0
"""The cost of an English word in another language's text, when that language is chosen."""
SWITCH = 2.5
OTHER_THAN_ENGLISH = 1.5
UNEXPECTED = 3.0
HINT = 4.0
ENGLISH_PART = 3.0
"""The evidence that makes part of a text English."""
OTHER_PART = 6.0
UNEXPECTED_PART = 10.0
SHORT_TEXT_MARGIN = 2.0

SHORT_TEXT_WORDS = 2
USUAL_WORDS = 10
OFTEN_MIXED_EASE = 0.6
"""Scales `SWITCH` and `ENGLISH_PART` for a language that is often mixed."""
LOOKS_ENGLISH_WEIGHT = 0.3
NAME_WEIGHT = 0.1
"""The share of a name's evidence that counts in the choice between English and the other."""


class Detection(msgspec.Struct, frozen=True):
    language: str | None
    """ISO 639-1, or `und`. Of a mix with English, the other one. None if the text is too short."""
    code_mixed: bool
    spans: list[Span]


class LanguageDetector:
    def __init__(self, folder: Path) -> None:
        model = WordModel(folder)
        self._languages = model.languages
        self._reader = TokenReader(model)
        self._priors = np.array([0 if each.expected else UNEXPECTED for each in model.languages])
        self._priors[1:] += OTHER_THAN_ENGLISH
        self._columns = model.columns

    def detect(
        self, texts: Sequence[str], hints: Sequence[str | None] | None = None
    ) -> list[Detection]:
        """A hint is a language tag such as `sl` or `pt-BR`. It settles only close calls."""
        hints = [None] * len(texts) if hints is None else hints
        detections: list[Detection] = []
        start = size = 0
        for end, text in enumerate(texts, 1):
            size += len(text) + 1
            if size >= _CHARACTERS_AT_ONCE or end == len(texts):
                detections += self._detect(texts[start:end], hints[start:end])
                start, size = end, 0
        return detections

    def _detect(self, texts: Sequence[str], hints: Sequence[str | None]) -> list[Detection]:
        by_text = [tokens_of(text) for text in texts]
        tokens = [token for each in by_text for token in each]
        costs, words, marks = self._reader.read([token[0] for token in tokens])
        text_of = np.repeat(np.arange(len(texts)), [len(each) for each in by_text])
        kept = np.flatnonzero(words)
        costs, words, marks, text_of = costs[kept], words[kept], marks[kept], text_of[kept]
        tokens = [tokens[at] for at in kept.tolist()]
        detections = [Detection(None, False, []) for _ in texts]
        if not tokens:
            return detections
        worded, starts, sizes = np.unique(text_of, return_index=True, return_counts=True)
        is_name = _names(marks, starts, sizes)

        priors = np.tile(self._priors, (len(worded), 1))
        for row, at in enumerate(worded.tolist()):
            if (hint := hints[at]) and (code := re.split("[-_]", hint.lower())[0]) in self._columns:
                priors[row, self._columns[code]] -= HINT
        # Whole steps add up exactly, so a text's neighbours in the batch cannot sway it.
        or_english = np.minimum(costs, costs[:, :1] + np.uint8(BORROWING * STEPS_PER_NAT))
        halves = words * (2 - is_name.astype(np.int32))
        each_text = csr_array((halves, np.arange(len(tokens)), np.append(starts, len(tokens))))
        totals = each_text @ or_english / (2 * STEPS_PER_NAT) + priors
        others = totals[:, 1:].argmin(axis=1) + 1

        own = costs[np.arange(len(tokens)), np.repeat(others, sizes)]
        weights = np.where(is_name, NAME_WEIGHT, 1) * words / STEPS_PER_NAT
        leanings = (costs[:, 0].astype(np.int16) - own) * weights
        leanings[(leanings < 0) & (marks & ENGLISH_WORD == 0)] *= LOOKS_ENGLISH_WEIGHT
        by_token = leanings.tolist()
        handicaps = priors[np.arange(len(worded)), others] - priors[:, 0]
        counts = np.add.reduceat(words, starts, dtype=np.int32)

        columns = (worded, starts, starts + sizes, others, handicaps, counts)
        for row, (at, start, end, other, handicap, count) in enumerate(
            zip(*(each.tolist() for each in columns), strict=True)
        ):
            found = self._divided(tokens[start:end], by_token[start:end], other, handicap)
            if count > SHORT_TEXT_WORDS or found.code_mixed or self._is_clear(totals[row], found):
                detections[at] = found
        return detections

    def _divided(
        self, tokens: list[re.Match[str]], leanings: list[float], other: int, handicap: float
    ) -> Detection:
        """`leanings` favour the other language over English, which leads by `handicap`."""
        language = self._languages[other]
        ease = OFTEN_MIXED_EASE if language.often_mixed else 1
        gain, leads = _best_division(leanings, SWITCH * ease)
        whole = sum(leanings)
        needed = handicap + (OTHER_PART if language.expected else UNEXPECTED_PART)
        # A long text has more chances to hold a word that only looks English.
        chance = math.log(max(1, len(leanings) / USUAL_WORDS))
        has_english = gain - whole > (ENGLISH_PART + chance) * ease
        if has_english and (gain > needed or whole > handicap) and gain > 0:
            spans, at = [], 0
            for is_other, run in groupby(_path(leads, SWITCH * ease)):
                first, at = tokens[at], at + len(list(run))
                code = language.code if is_other else ENGLISH
                spans.append(Span(first.start(), tokens[at - 1].end(), code))
            return Detection(language.code, True, spans)
        code = language.code if whole > handicap or gain > needed else ENGLISH
        return Detection(code, False, [Span(tokens[0].start(), tokens[-1].end(), code)])

    def _is_clear(self, totals: NDArray[np.float64], found: Detection) -> bool:
        """Of a word or two. Doubt between two unexpected languages still leaves it foreign."""
        own = [at for at, each in enumerate(self._languages) if each.code == found.language]
        rivals = [at for at, each in enumerate(self._languages) if each.expected and at not in own]
        return bool(totals[rivals].min() - totals[own].min() > SHORT_TEXT_MARGIN)


def _names(
    marks: NDArray[np.uint8], starts: NDArray[np.intp], sizes: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Hashtags, and capitalised words that are rare or have no other cause to be."""
    capitalised = marks & CAPITALISED
    in_title_case = np.add.reduceat(capitalised, starts, dtype=np.int32) > 0.75 * sizes
    explained = np.repeat(in_title_case, sizes)
    explained[starts] = True
    is_name = (capitalised > 0) & ((marks & RARE > 0) | ~explained)
    # The `of` in `Game of Thrones`.
    is_inside = np.ones(len(marks), bool)
    is_inside[starts] = is_inside[starts + sizes - 1] = False
    is_name[1:-1] |= is_name[:-2] & is_name[2:] & is_inside[1:-1] & (marks[1:-1] & RARE == 0)
    is_name |= marks & HASHTAG > 0
    # With hardly another word, names are all that there is to go by.
    has_prose = np.logical_or.reduceat(~is_name, starts) & (sizes > SHORT_TEXT_WORDS)
    return np.where(np.repeat(has_prose, sizes), is_name, False)


def _best_division(leanings: list[float], switch: float) -> tuple[float, list[float]]:
    """Its lead on all English, and after each word the other language's lead on English."""
    english = lead = 0.0
    leads = []
    for leaning in leanings:
        if lead > switch:
            english += lead - switch
            lead = switch
        elif lead < -switch:
            lead = -switch
        lead += leaning
        leads.append(lead)
    return english + max(lead, 0), leads


def _path(leads: list[float], switch: float) -> list[bool]:
    """By word, whether the best division gives it to the other language."""
    path = [leads[-1] > 0]
    for lead in leads[-2::-1]:
        path.append(lead > (-switch if path[-1] else switch))
    return path[::-1]
