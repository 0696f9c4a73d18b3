"""Fit the linear heads, and the blends of their votes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from feedwarden.models.headline.heads import Array, Blend

Labels = NDArray[np.intp]
Weights = NDArray[np.floating]
_CONSTANT = 10


def balanced(labels: Labels, weights: Weights | None = None) -> Weights:
    """Row weights with the same total as before, shared equally by the classes."""
    weights = np.ones(len(labels)) if weights is None else weights
    totals = np.bincount(labels, weights)
    result: Weights = weights * weights.sum() / np.count_nonzero(totals) / totals[labels]
    return result


def _loss(logits: Weights, labels: Labels, weights: Weights) -> tuple[float, Weights]:
    """Weighted cross-entropy, and its gradient by logit."""
    logs = log_softmax(logits.astype(np.float64), axis=1)
    wanted = np.eye(logits.shape[1])[labels]
    return -(logs * wanted).sum(axis=1) @ weights, (np.exp(logs) - wanted) * weights[:, None]


def fit_logistic(
    features: Any, labels: Labels, weights: Weights, penalty: float, offset: Weights | None = None
) -> Array:
    """Ridge-penalised softmax regression on dense or sparse rows, with no bias.

    `offset` holds logits to start from, so that the result is a correction to another model.
    """
    offset = np.zeros((len(labels), labels.max() + 1)) if offset is None else offset
    shape = (features.shape[1], offset.shape[1])

    def objective(flat: Weights) -> tuple[float, Weights]:
        matrix = flat.reshape(shape)
        logits = features @ matrix.astype(np.float32) + offset
        loss, slope = _loss(logits, labels, weights)
        gradient = features.T @ slope.astype(np.float32)
        return loss + penalty / 2 * flat @ flat, gradient.ravel() + penalty * flat

    options = {"maxiter": 150, "ftol": 1e-6, "maxcor": 5}
    found = minimize(
        objective, np.zeros(shape).ravel(), method="L-BFGS-B", jac=True, options=options
    )
    matrix: Array = found.x.reshape(shape).astype(np.float32)
    return matrix


def fit_across_languages(
    vectors: Array, labels: Labels, weights: Weights, penalty: float, drift: Array, tie: float
) -> Array:
    """A head that also pays `tie` for each unit of squared logit that translation moves.

    Each row of `drift` is a translation's vector less its English original's.
    """
    spread = penalty * np.diag(vectors.var(axis=0)) + tie * drift.T @ drift / len(drift)
    scale = np.linalg.inv(np.linalg.cholesky(spread / penalty)).T.astype(np.float32)
    centre = vectors.mean(axis=0)
    # A large constant column is a bias that the penalty hardly touches.
    rows = np.pad((vectors - centre) @ scale, [(0, 0), (0, 1)], constant_values=_CONSTANT)
    fitted = fit_logistic(rows, labels, weights, penalty)
    matrix = scale @ fitted[:-1]
    return np.vstack([matrix, fitted[-1] * _CONSTANT - centre @ matrix])


def fit_blend(votes: Array, labels: Labels) -> Blend:
    """Calibrate for equally common classes. A voter with only zeros gets no weight."""
    voters, weights = votes.shape[1], balanced(labels)

    def objective(flat: Weights) -> tuple[float, Weights]:
        loss, slope = _loss(
            np.einsum("rvc,v->rc", votes, flat[:voters]) + flat[voters:], labels, weights
        )
        return loss, np.concatenate([np.einsum("rvc,rc->v", votes, slope), slope.sum(axis=0)])

    bounds = [(0, None)] * voters + [(None, None)] * votes.shape[2]
    found = minimize(objective, np.zeros(len(bounds)), jac=True, bounds=bounds).x.round(4).tolist()
    return Blend(found[:voters], found[voters:])
