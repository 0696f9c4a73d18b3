"""Fit how one language's tiers are weighed into calibrated logits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from feedwarden.models.comment.cascade import TIERS, Logits, blend
from feedwarden.models.comment.config import OUTPUTS, TASKS, Tier
from feedwarden_training.comments.observations import Observations

Floats = NDArray[np.float64]
COLUMNS = {"sentiment": [0, 1, 2], "offensive": [3], "hate": [4]}
BASE_RATE = 0.25
"""The share of offensive, or hateful, texts that scores are calibrated for."""
MIN_ROWS_PER_CLASS = 20
PRIOR_ROWS = 5.0
"""The pull towards the starting point, which decides what few rows leave open."""
ENCODER_ALONE = Tier([[0.0] * OUTPUTS, [0.0] * OUTPUTS, [1.0] * OUTPUTS], [0.0] * OUTPUTS)


def fit_final_tier(seen: Observations, start: Tier, with_ngrams: bool = True) -> Tier:
    """Fit to the labels. A task with too few of them keeps the weights of `start`."""
    weights, bias = np.array(start.weights), np.array(start.bias)
    for task in labelled_tasks(seen):
        rows, columns = seen[seen.task == task], COLUMNS[task]
        classes = max(2, len(columns))
        shares = np.full(3, 1 / 3) if task == "sentiment" else np.array([1 - BASE_RATE, BASE_RATE])
        row_weights, unused = np.zeros(len(rows)), np.zeros((len(rows), classes), bool)
        for source in np.unique(rows.source):
            among = rows.source == source
            counts = np.bincount(rows.label[among], minlength=classes)
            row_weights[among] = among.sum() * (shares / (counts + 3))[rows.label[among]]
            # A set with no neutral class says nothing about neutral.
            unused[among] = (counts == 0) & (task == "sentiment")
        raw = rows.raw[:, :, columns] * np.array([with_ngrams, 1, 1])[:, None]
        weights[:, columns], bias[columns] = _fit(
            raw,
            np.eye(classes)[rows.label],
            row_weights,
            weights[:, columns[0]],
            bias[columns],
            unused,
        )
    return _rounded(weights, bias)


def fit_early_tiers(seen: Observations, final: Tier) -> list[Tier]:
    """Fit to the final tier's probabilities, so that stopping early changes a score little."""
    wanted = blend(final, seen.raw)
    tiers = []
    for depth in range(1, TIERS):
        weights, bias = np.zeros((depth, OUTPUTS)), np.zeros(OUTPUTS)
        for columns in COLUMNS.values():
            targets = softmax(_with_zero(wanted[:, columns]), axis=1)
            weights[:, columns], bias[columns] = _fit(
                seen.raw[:, :depth, columns],
                targets,
                np.ones(len(seen)),
                np.full(depth, 1 / depth),
                bias[columns],
                np.zeros(targets.shape, bool),
            )
        tiers.append(_rounded(weights, bias))
    return tiers


def labelled_tasks(seen: Observations) -> list[str]:
    """The tasks with enough labels of at least two classes."""
    counts = {task: np.bincount(seen.label[seen.task == task]) for task in TASKS}
    return [task for task in TASKS if (counts[task] >= MIN_ROWS_PER_CLASS).sum() >= 2]


def _fit(
    raw: Logits,
    targets: Floats,
    row_weights: Floats,
    weights: Floats,
    bias: Floats,
    unused: NDArray[np.bool_],
) -> tuple[Floats, Floats]:
    """Softmax regression with a weight per tier that is not negative, and a bias per output."""
    start, depth = np.concatenate([weights, bias]), len(weights)

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        logits = _with_zero(np.einsum("rto,t->ro", raw, point[:depth]) + point[depth:])
        logs = log_softmax(logits - 50 * unused, axis=1)
        error = (row_weights[:, None] * (np.exp(logs) - targets))[:, -len(bias) :]
        gradient = np.concatenate([np.einsum("ro,rto->t", error, raw), error.sum(0)])
        loss = -row_weights @ (targets * logs).sum(1) + PRIOR_ROWS * ((point - start) ** 2).sum()
        return loss, gradient + 2 * PRIOR_ROWS * (point - start)

    bounds = [(0, None)] * depth + [(None, None)] * len(bias)
    best = minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
    return best[:depth, None], best[depth:]


def _with_zero(logits: NDArray[Any]) -> NDArray[Any]:
    """A binary task's one logit is measured against a zero for the other class."""
    return np.hstack([np.zeros_like(logits), logits]) if logits.shape[1] == 1 else logits


def _rounded(weights: Floats, bias: Floats) -> Tier:
    return Tier(weights.round(3).tolist(), bias.round(3).tolist())
