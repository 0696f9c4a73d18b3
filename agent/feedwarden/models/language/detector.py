"""A text's language, whether it is mixed with English, and which words are in which.

The likeliest language other than English is chosen first, letting any word be English instead.
A two-state Viterbi pass then divides the words between that language and English.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from feedwarden.events.decision import Span
from feedwarden.models.language.evidence import TokenReader
from feedwarden.models.language.tokens import tokens_of
from feedwarden.models.language.word_model import STEPS_PER_NAT, WordModel

ENGLISH = "en"
_CHARACTERS_AT_ONCE = 50_000

# In nats. Chosen on the validation sets of `feedwarden evaluate language --split valid`.
ENGLISH_WORD = 3.0
"""The cost of an English word in another language's text, when that language is chosen."""
SWITCH = 2.5
OTHER_THAN_ENGLISH = 1.5
UNEXPECTED = 3.0
HINT = 4.0
ENGLISH_PART = 3.0
"""The evidence that makes part of a text English."""
OTHER_PART = 6.0
UNEXPECTED_PART = 16.0
SHORT_TEXT_MARGIN = 2.0

SHORT_TEXT_WORDS = 2
NAME_WEIGHT = 0.2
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
        self._columns = {each.code: at for at, each in reversed(list(enumerate(model.languages)))}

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
        by_text = [list(tokens_of(text)) for text in texts]
        tokens = [token for each in by_text for token in each]
        costs, words, is_name = self._reader.read([token[0] for token in tokens])
        text_of = np.repeat(np.arange(len(texts)), [len(each) for each in by_text])
        kept = np.flatnonzero(words)
        costs, words, is_name, text_of = costs[kept], words[kept], is_name[kept], text_of[kept]
        tokens = [tokens[at] for at in kept.tolist()]
        detections = [Detection(None, False, []) for _ in texts]
        if not tokens:
            return detections
        worded, starts, sizes = np.unique(text_of, return_index=True, return_counts=True)

        priors = np.tile(self._priors, (len(worded), 1))
        for row, at in enumerate(worded.tolist()):
            if (hint := hints[at]) and (code := re.split("[-_]", hint.lower())[0]) in self._columns:
                priors[row, self._columns[code]] -= HINT
        # Whole steps add up exactly, so a text's neighbours in the batch cannot sway it.
        or_english = np.minimum(costs, costs[:, :1] + np.uint8(ENGLISH_WORD * STEPS_PER_NAT))
        halves = (words * (2 - is_name)).astype(np.uint16)[:, None]
        totals = np.add.reduceat(or_english * halves, starts, dtype=np.int32)
        totals = totals / (2 * STEPS_PER_NAT) + priors
        others = totals[:, 1:].argmin(axis=1) + 1

        own = costs[np.arange(len(tokens)), np.repeat(others, sizes)]
        has_prose = np.repeat(np.add.reduceat(1 - is_name, starts, dtype=np.int32) > 1, sizes)
        weights = np.where(is_name & has_prose, NAME_WEIGHT, 1) * words / STEPS_PER_NAT
        leanings = ((costs[:, 0].astype(np.int16) - own) * weights).tolist()
        handicaps = priors[np.arange(len(worded)), others] - priors[:, 0]
        counts = np.add.reduceat(words, starts, dtype=np.int32)

        columns = (worded, starts, starts + sizes, others, handicaps, counts)
        for row, (at, start, end, other, handicap, count) in enumerate(
            zip(*(each.tolist() for each in columns), strict=True)
        ):
            found = self._divided(tokens[start:end], leanings[start:end], other, handicap)
            if count > SHORT_TEXT_WORDS or found.code_mixed or self._is_clear(totals[row], found):
                detections[at] = found
        return detections

    def _divided(
        self, tokens: list[re.Match[str]], leanings: list[float], other: int, handicap: float
    ) -> Detection:
        """`leanings` favour the other language over English, which leads by `handicap`."""
        language = self._languages[other]
        gain, path = _best_path(leanings)
        whole = sum(leanings)
        needed = handicap + (OTHER_PART if language.expected else UNEXPECTED_PART)
        has_english = gain - whole > ENGLISH_PART
        if has_english and (gain > needed or whole > handicap) and any(path):
            spans, at = [], 0
            for is_other, run in groupby(path):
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


def _best_path(leanings: list[float]) -> tuple[float, list[bool]]:
    """The best division of the words (True for the other language), and its lead on all English."""
    english = other = 0.0
    leads = []
    for leaning in leanings:
        lead = other - english
        if lead > SWITCH:
            english = other - SWITCH
        elif lead < -SWITCH:
            other = english - SWITCH
        other += leaning
        leads.append(other - english)
    state = other > english
    path = []
    for lead in reversed(leads):
        state = lead > (-SWITCH if state else SWITCH) if path else state
        path.append(state)
    return max(english, other), path[::-1]
