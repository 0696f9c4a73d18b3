"""Run each window through the cheapest tier that is sure of it."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from feedwarden.models.comment.config import ABUSE, OUTPUTS, SENTIMENT, SENTIMENTS, Route, Tier
from feedwarden.models.comment.encoder_tiers import EncoderTiers
from feedwarden.models.comment.ngram_tier import NgramTier

Logits = NDArray[np.float32]
TIERS = 3


def blend(tier: Tier, raw: Logits) -> Logits:
    """Calibrate `raw`, which is indexed by window, tier and output."""
    weights = np.array(tier.weights, np.float32)
    blended: Logits = (raw[:, : len(weights)] * weights).sum(1) + np.array(tier.bias, np.float32)
    return blended


def sentiment_lead(route: Route, depth: int, logits: Logits) -> Logits:
    """How far the top sentiment is ahead of the second.

    Negative text has no lead in the first tier: n-grams miss abuse that uses no known word.
    """
    sentiment = (logits + np.array(route.label_offsets, np.float32))[:, SENTIMENT]
    ranked = np.sort(sentiment, axis=1)
    lead: Logits = ranked[:, -1] - ranked[:, -2]
    return lead if depth else np.where(sentiment.argmax(1) == SENTIMENTS.index("negative"), 0, lead)


def is_sure(route: Route, depth: int, logits: Logits) -> NDArray[np.bool_]:
    bounds = route.tiers[depth].exit
    if bounds is None:
        return np.full(len(logits), depth == TIERS - 1)
    abuse = logits[:, ABUSE]
    settled = (abuse < bounds.clean_below) | (abuse > bounds.abusive_above)
    lead = sentiment_lead(route, depth, logits)
    sure: NDArray[np.bool_] = settled.all(1) & (lead > bounds.sentiment_lead)
    return sure


class Cascade:
    def __init__(
        self, ngrams: NgramTier, encoders: Mapping[str, EncoderTiers], routes: Mapping[str, Route]
    ) -> None:
        self._ngrams = ngrams
        self._encoders = encoders
        self._routes = routes

    def first_tier(self, windows: Sequence[str], route_names: Sequence[str]) -> Logits:
        """Calibrated logits from n-grams alone."""
        raw, names = self._ngrams.logits(windows, route_names), np.array(route_names)
        for name in set(route_names):
            raw[names == name] = blend(self._routes[name].tiers[0], raw[names == name, None])
        return raw

    def logits(self, windows: Sequence[str], route_names: Sequence[str]) -> Logits:
        """Calibrated logits, a row per window."""
        names = np.array(route_names)
        raw = np.zeros((len(windows), TIERS, OUTPUTS), np.float32)
        result = np.zeros((len(windows), OUTPUTS), np.float32)

        def still_unsure(rows: NDArray[np.intp], depth: int) -> NDArray[np.bool_]:
            unsure = np.zeros(len(rows), bool)
            for name in set(names[rows].tolist()):
                route, among = self._routes[name], names[rows] == name
                result[rows[among]] = logits = blend(route.tiers[depth], raw[rows[among]])
                unsure[among] = ~is_sure(route, depth, logits)
            return unsure

        raw[:, 0] = self._ngrams.logits(windows, route_names)
        unsure = np.flatnonzero(still_unsure(np.arange(len(windows)), 0))
        for key, encoder in self._encoders.items():
            rows = unsure[[self._routes[route_names[row]].encoder == key for row in unsure]]
            states = encoder.embed([windows[row] for row in rows])
            for depth in range(1, TIERS):
                if not len(rows):
                    break
                raw[rows, depth], states = encoder.run(depth - 1, states)
                going_on = still_unsure(rows, depth)
                rows, states = rows[going_on], [states[at] for at in np.flatnonzero(going_on)]
        return result
