"""Fit each kind of ensemble member. A fitter takes rows, labels and row weights."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import lightgbm
import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csr_matrix
from sklearn.decomposition import PCA

from feedwarden.models.image.ensemble import Array, Member
from feedwarden.models.image.entities import ENTITY_TYPES
from feedwarden.models.image.features import Matrix
from feedwarden.models.text.ngrams import inverse_frequency, tf_idf
from feedwarden_training.linear import Labels, Weights, fit_logistic

Fitter = Callable[[Matrix, Labels, Weights], Member]
_CONSTANT = 10.0
"""A large constant column is a bias that the penalty hardly touches."""
_HIDDEN, _EPOCHS, _BATCH = 128, 8, 128
_COMPONENTS = 64


def linear(
    rows: Matrix, labels: Labels, weights: Weights, penalty: float, offset: Weights | None = None
) -> Member:
    """Logistic regression on dense features. With `offset`, a correction to those logits."""
    standard, undo = standardised(rows)
    padded = np.pad(standard, [(0, 0), (0, 1)], constant_values=_CONSTANT)
    fitted = fit_logistic(padded, labels, weights, penalty, offset)
    return Member(layers=[undo(fitted[:-1], fitted[-1] * _CONSTANT)])


def ngrams(
    rows: Matrix, labels: Labels, weights: Weights, penalty: float, offset: Weights | None = None
) -> Member:
    """Logistic regression on TF-IDF."""
    idf = inverse_frequency(rows, min_rows=3).astype(np.float16).astype(np.float32)
    used = np.flatnonzero(idf)
    fitted = fit_logistic(tf_idf(rows, idf)[:, used], labels, weights, penalty, offset)
    matrix = np.zeros((len(idf), fitted.shape[1]), np.float32)
    matrix[used] = fitted
    return Member(idf, [(matrix, np.zeros(fitted.shape[1], np.float32))])


def perceptron(rows: Matrix, labels: Labels, weights: Weights) -> Member:
    """The paper's fusion network: one hidden layer of 128."""
    import torch
    from torch import nn

    from feedwarden_training.loop import best_device, fit

    torch.manual_seed(0)
    standard, undo = standardised(rows)
    device = best_device()
    inputs, wanted, shares = (
        torch.as_tensor(each, device=device)
        for each in (standard, labels, weights.astype(np.float32))
    )
    first, last = nn.Linear(standard.shape[1], _HIDDEN), nn.Linear(_HIDDEN, int(labels.max()) + 1)
    network = nn.Sequential(first, nn.ReLU(), nn.Dropout(0.5), last).to(device)

    def loss_of(batch: torch.Tensor) -> torch.Tensor:
        logits = network(inputs[batch]).float()
        losses = nn.functional.cross_entropy(logits, wanted[batch], reduction="none")
        return (losses * shares[batch]).mean()

    batches = [part for _ in range(_EPOCHS) for part in torch.randperm(len(labels)).split(_BATCH)]
    optimizer = torch.optim.AdamW(network.parameters(), 4e-4, weight_decay=1.0, fused=True)
    with TemporaryDirectory() as folder:
        fit(network, [optimizer], batches, loss_of, Path(folder, "checkpoint"))
    w1, b1, w2, b2 = (each.detach().cpu().numpy() for each in network.parameters())
    return Member(layers=[undo(w1.T, b1), (w2.T, b2)])


def trees(rows: Matrix, labels: Labels, weights: Weights, rounds: int, **variant: float) -> Member:
    classes = int(labels.max()) + 1
    objective = {"objective": "multiclass", "num_class": classes} if classes > 2 else {}
    fixed = {"objective": "binary", "learning_rate": 0.08, "max_bin": 31, "seed": 0}
    quiet = {"deterministic": True, "force_row_wise": True, "verbosity": -1}
    table = rows if isinstance(rows, np.ndarray) else csr_matrix(rows)
    examples = lightgbm.Dataset(table, labels, weight=weights)
    return Member(trees=lightgbm.train(fixed | quiet | objective | variant, examples, rounds))


def joint_trees(rows: Matrix, labels: Labels, weights: Weights) -> Member:
    """Trees on an embedding's principal components, and the entity counts that follow it."""
    counts = len(ENTITY_TYPES)
    standard, undo = standardised(rows[:, :-counts])
    axes = PCA(min(_COMPONENTS, *standard.shape), random_state=0).fit(standard).components_.T
    matrix, bias = undo(axes, np.zeros(axes.shape[1], np.float32))
    projection = block_diag(matrix, np.eye(counts, dtype=np.float32)), np.pad(bias, (0, counts))
    projected = rows @ projection[0] + projection[1]
    boosted = trees(projected, labels, weights, 120, num_leaves=8, feature_fraction=0.5)
    return Member(layers=[projection], trees=boosted.trees)


def standardised(rows: Array) -> tuple[Array, Callable[[Array, Array], tuple[Array, Array]]]:
    """The rows, and a function that turns a layer fitted on them into one for the originals."""
    centre, spread = rows.mean(axis=0), rows.std(axis=0)
    spread[spread < 1e-4] = np.inf

    def undo(matrix: Array, bias: Array) -> tuple[Array, Array]:
        scaled = matrix / spread[:, None]
        return scaled, bias - centre @ scaled

    return (rows - centre) / spread, undo
