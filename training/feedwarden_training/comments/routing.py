"""Give each language the encoder, calibration and thresholds that validation shows are best."""

from collections.abc import Collection, Mapping
from itertools import product

import numpy as np
from numpy.typing import NDArray

from feedwarden.models.comment.cascade import Logits, blend
from feedwarden.models.comment.config import OTHER, OUTPUTS, TASKS, Route
from feedwarden.models.comment.model import label_indices
from feedwarden_training.comments.blending import (
    COLUMNS,
    ENCODER_ALONE,
    fit_early_tiers,
    fit_final_tier,
    labelled_tasks,
)
from feedwarden_training.comments.exits import with_exits
from feedwarden_training.comments.observations import Observations

OFFSET_COST = 0.004
"""Macro-F1 that an offset must gain per squared logit, or it is following noise."""
_STEPS = np.arange(-2, 2.01, 0.1)
_NO_NEUTRAL = -30.0


def fit_routes(
    by_encoder: Mapping[str, Observations], languages: Collection[str]
) -> dict[str, Route]:
    """The first encoder is the multilingual one, which also takes every other language."""
    general, everything = next(iter(by_encoder.items()))
    # N-grams know nothing of a language or task that they have had no labels for.
    start = fit_final_tier(everything, ENCODER_ALONE, with_ngrams=False)
    routes = {OTHER: Route(general, [*fit_early_tiers(everything, start), start], [0.0] * OUTPUTS)}
    for language in sorted(languages):
        candidates = []
        for encoder, observations in by_encoder.items():
            seen = observations[observations.language == language]
            if len(seen):
                candidates.append((*fit_route(encoder, seen, routes[OTHER]), seen))
        if candidates:
            _, route, seen = max(candidates, key=lambda each: each[0])
            routes[language] = with_exits(route, seen)
    return routes


def fit_route(encoder: str, seen: Observations, start: Route) -> tuple[float, Route]:
    """A route with no exits, and its mean macro-F1. Tasks without labels stay as in `start`."""
    final = fit_final_tier(seen, start.tiers[-1])
    offsets, quality = np.array(start.label_offsets), []
    for task in labelled_tasks(seen):
        rows = seen[seen.task == task]
        logits = blend(final, rows.raw)
        tried = _offsets_to_try(task, rows.label)
        scores = np.array([_mean_macro_f1(rows, task, logits + each) for each in tried])
        best = (scores - OFFSET_COST * (np.maximum(tried, -2) ** 2).sum(1)).argmax()
        offsets[COLUMNS[task]] = tried[best, COLUMNS[task]]
        quality.append(scores[best])
    route = Route(encoder, [*fit_early_tiers(seen, final), final], offsets.round(2).tolist())
    return float(np.mean(quality or [0])), route


def macro_f1(truth: NDArray[np.intp], predicted: NDArray[np.intp]) -> float:
    """Over the classes that occur in `truth`."""
    actual = np.bincount(truth, minlength=3)
    hits = np.bincount(truth[truth == predicted], minlength=3)
    guessed = np.bincount(predicted[predicted >= 0], minlength=3)
    return float((2 * hits[actual > 0] / (actual + guessed)[actual > 0]).mean())


def _offsets_to_try(task: str, labels: NDArray[np.intp]) -> Logits:
    if task != "sentiment":
        return np.outer(_STEPS, np.eye(OUTPUTS)[COLUMNS[task][0]]).astype(np.float32)
    # Where the labels have next to no neutral, nothing shows when that label would be right.
    neutral = _STEPS[::2] if (labels == 1).mean() > 0.02 else [_NO_NEUTRAL]
    return np.array([(*pair, 0, 0, 0) for pair in product(_STEPS[::2], neutral)], np.float32)


def _mean_macro_f1(rows: Observations, task: str, logits: Logits) -> float:
    """Sets count by the root of their size, so that a few strays from another count little."""
    predicted = label_indices(logits)[:, TASKS.index(task)]
    sets = [rows.source == source for source in set(rows.source.tolist())]
    sets = [among for among in sets if among.sum() >= 0.03 * len(rows)] or sets
    scores = [macro_f1(rows.label[among], predicted[among]) for among in sets]
    return float(np.average(scores, weights=[among.sum() ** 0.5 for among in sets]))
