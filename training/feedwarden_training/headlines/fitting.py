"""Fit a head that carries over between languages, and the blends of the heads' votes."""

import numpy as np
from scipy.optimize import minimize

from feedwarden.models.headline.heads import Array, Blend
from feedwarden_training.linear import Labels, Weights, balanced, cross_entropy, fit_logistic

_CONSTANT = 10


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
        loss, slope = cross_entropy(
            np.einsum("rvc,v->rc", votes, flat[:voters]) + flat[voters:], labels, weights
        )
        return loss, np.concatenate([np.einsum("rvc,rc->v", votes, slope), slope.sum(axis=0)])

    bounds = [(0, None)] * voters + [(None, None)] * votes.shape[2]
    found = minimize(objective, np.zeros(len(bounds)), jac=True, bounds=bounds).x.round(4).tolist()
    return Blend(found[:voters], found[voters:])
