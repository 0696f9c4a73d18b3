"""Choose when a tier may answer for the later ones."""

from itertools import product

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from feedwarden.models.comment.cascade import TIERS, Logits, blend, is_sure, sentiment_lead
from feedwarden.models.comment.config import ABUSE, Exit, Route
from feedwarden.models.comment.model import label_indices
from feedwarden_training.comments.observations import Observations

CHANGED_SENTIMENTS = (0.012, 0.022)
"""By tier: the share of sentiment labels that may differ from the whole model's."""
MISSED_ABUSE = (0.004, 0.008)
"""By tier: the share of what the whole model finds abusive that may be passed as clean."""
FLAGGED_FROM = (0.0, -0.85)
"""Logits of offence and hate that lie at or below the default policy's review thresholds."""
NEVER = 99.0
_LEADS = np.arange(0.1, 3.1, 0.1)
_CLEAN_BOUNDS = np.arange(-5, -0.4, 0.25)
_ABUSIVE_BOUNDS = (2.5, 3.0, 4.0, 6.0, NEVER)
"""All lie above the default policy's alert threshold."""


def with_exits(route: Route, seen: Observations) -> Route:
    """The bounds under which the most texts stop early, within the two budgets."""
    final = blend(route.tiers[-1], seen.raw)
    offsets = np.array(route.label_offsets)
    labels = label_indices(final + offsets)
    # What is labelled abusive, and what a policy may flag, are both to be kept.
    abusive = (labels[:, 1:] == 1) | (final[:, ABUSE] > FLAGGED_FROM)
    waiting = np.ones(len(seen), bool)
    for depth in range(TIERS - 1):
        logits = blend(route.tiers[depth], seen.raw)
        above = _abusive_bounds(logits, labels[:, 1:] == 1)
        lead = sentiment_lead(route, depth, logits)
        ordinary = (seen.task == "sentiment") | ("sentiment" not in seen.task)
        changed = (label_indices(logits + offsets)[:, 0] != labels[:, 0]) & ordinary
        best, bounds = 0.0, None
        for below in product(_CLEAN_BOUNDS, repeat=2):
            clean = logits[:, ABUSE] < below
            settled = waiting & (clean | (logits[:, ABUSE] > above)).all(1)
            stops = lead[settled] > _LEADS[:, None]
            missed = stops @ (clean & abusive)[settled].astype(np.float32)
            allowed = (missed <= MISSED_ABUSE[depth] * abusive.sum(0) + 1).all(1)
            allowed &= (
                stops[:, changed[settled]].sum(1) <= CHANGED_SENTIMENTS[depth] * ordinary.sum()
            )
            saved = np.where(allowed, stops.sum(1) + 2 * stops[:, ordinary[settled]].sum(1), 0)
            if saved.max() > best:
                least_lead = round(float(_LEADS[saved.argmax()]), 1)
                best, bounds = (
                    saved.max(),
                    Exit(least_lead, (float(below[0]), float(below[1])), above),
                )
        tiers = [
            replace(each, exit=bounds) if at == depth else each
            for at, each in enumerate(route.tiers)
        ]
        route = replace(route, tiers=tiers)
        waiting &= ~is_sure(route, depth, logits)
    return route


def _abusive_bounds(logits: Logits, abusive: NDArray[np.bool_]) -> tuple[float, float]:
    """Per task, the lowest bound above which the whole model agrees 99 times in 100."""

    def lowest(task: int) -> float:
        scores, agreed = logits[:, ABUSE][:, task], abusive[:, task]
        return next(
            bound
            for bound in _ABUSIVE_BOUNDS
            if (~agreed[scores > bound]).sum() <= 0.01 * (scores > bound).sum()
        )

    return lowest(0), lowest(1)
