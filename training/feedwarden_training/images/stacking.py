"""Weigh members on training rows that they did not see, and tune the label's threshold."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.metrics import f1_score

from feedwarden.inputs.labels import LABELS
from feedwarden.models.image.ensemble import Array, Ensemble, Member, MemberConfig, TaskConfig
from feedwarden.models.image.features import Blocks, side_by_side
from feedwarden_training.images.members import Fitter
from feedwarden_training.linear import Labels, Weights

log = logging.getLogger(__name__)
FOLDS = 5
AVERAGES = {"hate": "macro", "target": "weighted"}
_LEAST_WEIGHT = 0.05
_PRICE = 2e-4
"""In log-loss per unit of weight: what a member must earn."""
_PULL = 3.0
"""In rows: the pull towards small, even weights and biases, where few rows leave them open."""
_LEANING_ROWS = 10.0
"""The rows that a leaning must put right, per logit."""


@dataclass(frozen=True)
class Candidate:
    name: str
    inputs: list[str]
    fitter: Fitter


@dataclass(frozen=True)
class Table:
    """A task's labelled rows. `rows` are their places in `blocks`, in ascending order."""

    task: str
    blocks: Blocks
    rows: Labels
    labels: Labels
    weights: Weights
    folds: Labels
    """Per row, the fold in which it is judged, or -1 if it is only ever learned from."""

    def fit(self, candidate: Candidate, left_out: int | None = None) -> Member:
        """On every row that has the candidate's inputs."""
        inputs = side_by_side(self.blocks, candidate.inputs)
        used = (self.rows < inputs.shape[0]) & (self.folds != left_out)
        return candidate.fitter(inputs[self.rows[used]], self.labels[used], self.weights[used])

    def held_out_logits(self, candidate: Candidate) -> Array:
        """For each row that has a fold, from a member that did not see it."""
        inputs = side_by_side(self.blocks, candidate.inputs)
        logits = np.zeros((len(self.rows), len(LABELS[self.task])), np.float32)
        for fold in np.unique(self.folds[self.folds >= 0]):
            judged = self.folds == fold
            logits[judged] = self.fit(candidate, fold).logits(inputs[self.rows[judged]])
        log.info("%s: cross-validated %s", self.task, candidate.name)
        return logits[self.folds >= 0]


def f1(task: str, truth: Sequence[object] | Labels, guess: Sequence[object] | Labels) -> float:
    """The task's measure in the CASE 2023 paper."""
    return float(f1_score(truth, guess, average=AVERAGES[task], labels=list(set(truth))))


def stack(table: Table, candidates: Sequence[Candidate]) -> tuple[Ensemble, dict[str, Array]]:
    """The ensemble, and the held-out logits of each candidate and of `ensemble`."""
    held_out = {each.name: table.held_out_logits(each) for each in candidates}
    judged = table.folds >= 0
    labels, row_weights = table.labels[judged], table.weights[judged]
    votes = np.stack(list(held_out.values()), axis=-1)
    weights, bias = _blend(votes, labels, row_weights, np.ones(len(candidates), bool))
    weights, bias = _blend(votes, labels, row_weights, weights >= _LEAST_WEIGHT)
    held_out["ensemble"] = (votes @ weights + bias).astype(np.float32)
    entries = [
        MemberConfig(each.name, each.inputs, weight)
        for each, weight in zip(candidates, weights.tolist(), strict=True)
    ]
    leanings = tuned_leanings(table.task, held_out["ensemble"], labels, row_weights)
    config = TaskConfig(list(LABELS[table.task]), entries, bias.tolist(), leanings)
    return Ensemble(config, [table.fit(each) for each in candidates]), held_out


def tuned_leanings(task: str, logits: Array, labels: Labels, weights: Weights) -> list[float]:
    """On a coarse grid: a fine one would fit the noise in a few thousand rows."""
    steps = product((0.0, -0.2, 0.2, -0.4, 0.4), repeat=logits.shape[1] - 1)

    def score(leanings: list[float]) -> float:
        guess = (logits + leanings).argmax(axis=1)
        gained = f1_score(labels, guess, average=AVERAGES[task], sample_weight=weights)
        return float(gained - _LEANING_ROWS * np.abs(leanings).sum() / weights.sum())

    return max(([0.0, *each] for each in steps), key=score)


def _blend(
    votes: Array, labels: Labels, weights: Weights, allowed: NDArray[np.bool_]
) -> tuple[Weights, Weights]:
    count = len(allowed)

    def loss(flat: Weights) -> float:
        logs = log_softmax(votes @ flat[:count] + flat[count:], axis=1)
        mean = -np.average(logs[np.arange(len(labels)), labels], weights=weights)
        pull = _PULL * np.square(flat).sum() / weights.sum()
        return float(mean + pull + _PRICE * flat[:count].sum())

    bounds = [(0, None if each else 0) for each in allowed] + [(None, None)] * votes.shape[1]
    found = minimize(loss, np.zeros(len(bounds)), bounds=bounds).x.round(4)
    return found[:count], found[count:]
