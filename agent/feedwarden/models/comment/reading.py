"""From the logits of windows to those of a text, so that harmless padding hides no abuse."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from feedwarden.models.comment.cascade import Cascade, Logits
from feedwarden.models.comment.config import ABUSE, SENTIMENT
from feedwarden.models.comment.windows import sentences

OUT_OF_CONTEXT = 0.7
"""Logits taken off a sentence that is read without its neighbours."""
SUSPECT = 0.0
"""The first tier's logit from which a sentence is worth reading alone."""
SCORE_DILUTION = 0.4
"""The most logits by which other windows lower the worst one: little, for what is flagged."""
LABEL_DILUTION = 1.6
"""The same for labels, where a false one costs as much as a miss."""


def window_logits(cascade: Cascade, windows: Sequence[str], routes: Sequence[str]) -> Logits:
    """Each window is read whole. A sentence that n-grams find worse is also read alone."""
    logits = cascade.logits(windows, routes)
    split = ((row, sentences(window)) for row, window in enumerate(windows))
    parts = [(row, part) for row, each in split if len(each) > 1 for part in each]
    if not parts:
        return logits
    rows, texts = np.array([row for row, _ in parts]), [part for _, part in parts]
    glance = cascade.first_tier(texts, [routes[row] for row in rows])[:, ABUSE]
    worse = np.flatnonzero((glance > np.maximum(logits[rows, ABUSE], SUSPECT)).any(1))
    if len(worse):
        alone = cascade.logits([texts[at] for at in worse], [routes[row] for row in rows[worse]])
        np.maximum.at(logits[:, ABUSE], rows[worse], alone[:, ABUSE] - OUT_OF_CONTEXT)
    return logits


def whole_text_logits(
    by_window: Logits, lengths: NDArray[np.intp], counts: NDArray[np.intp], for_labels: bool
) -> Logits:
    """A text has the mean sentiment of its windows, and nearly the abuse of the worst one.

    The worst alone would overrate long texts, in which some window is high by chance.
    For labels, the opening counts as much as all the windows, since it is read in context.
    """
    starts = counts.cumsum() - counts
    weighted = np.add.reduceat(by_window[:, SENTIMENT] * lengths[:, None], starts)
    sentiment = weighted / np.add.reduceat(lengths, starts)[:, None]
    mean_odds = np.logaddexp.reduceat(by_window[:, ABUSE], starts) - np.log(counts)[:, None]
    worst = np.maximum.reduceat(by_window[:, ABUSE], starts)
    overall = (mean_odds + by_window[starts, ABUSE]) / 2 if for_labels else mean_odds
    least = worst - (LABEL_DILUTION if for_labels else SCORE_DILUTION)
    return np.hstack([sentiment, np.maximum(overall, least)])
