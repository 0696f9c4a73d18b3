"""Softmax regression, from nothing or as a correction to another model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

Labels = NDArray[np.intp]
Weights = NDArray[np.floating[Any]]


def balanced(labels: Labels, weights: Weights | None = None) -> Weights:
    """Row weights with the same total as before, shared equally by the classes."""
    weights = np.ones(len(labels)) if weights is None else weights
    totals = np.bincount(labels, weights)
    result: Weights = weights * weights.sum() / np.count_nonzero(totals) / totals[labels]
    return result


def cross_entropy(logits: Weights, labels: Labels, weights: Weights) -> tuple[float, Weights]:
    """Weighted cross-entropy, and its gradient by logit."""
    logs = log_softmax(logits.astype(np.float64), axis=1)
    wanted = np.eye(logits.shape[1])[labels]
    return float(-(logs * wanted).sum(axis=1) @ weights), (np.exp(logs) - wanted) * weights[:, None]


def fit_logistic(
    features: Any, labels: Labels, weights: Weights, penalty: float, offset: Weights | None = None
) -> NDArray[np.float32]:
    """Ridge-penalised softmax regression on dense or sparse rows, with no bias.

    `offset` holds logits to start from, so that the result is a correction to another model.
    """
    offset = np.zeros((len(labels), labels.max() + 1)) if offset is None else offset
    shape = (features.shape[1], offset.shape[1])

    def objective(flat: Weights) -> tuple[float, Weights]:
        matrix = flat.reshape(shape)
        logits = features @ matrix.astype(np.float32) + offset
        loss, slope = cross_entropy(logits, labels, weights)
        gradient = features.T @ slope.astype(np.float32)
        return loss + penalty / 2 * float(flat @ flat), gradient.ravel() + penalty * flat

    options = {"maxiter": 150, "ftol": 1e-6, "maxcor": 5}
    found = minimize(
        objective, np.zeros(shape).ravel(), method="L-BFGS-B", jac=True, options=options
    )
    matrix: NDArray[np.float32] = found.x.reshape(shape).astype(np.float32)
    return matrix
