"""What a threshold would flag in the feed, with posts weighted to its rate of abuse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import beta

from feedwarden.errors import SetupError
from feedwarden_training.reports.cases import Case, Flags, Floats, scores_of, weights_of

PER = 10_000
STEPS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
FEWEST_FLAGGED = 10
"""Fewer posts than this say too little of a threshold's precision to propose it."""
_DOUBT = 0.05


@dataclass(frozen=True)
class Effect:
    threshold: float
    flagged: int
    """Posts of the file."""
    rate: float
    """Flagged in every `PER` posts of the feed."""
    precision: float | None
    least_precision: float | None
    """Its one-sided 95% bound."""
    recall: float | None


@dataclass(frozen=True)
class Ranking:
    """By post: a label's score, whether the file gives that label, and the post's weight."""

    scores: Floats
    hits: Flags
    weights: Floats

    @classmethod
    def of(cls, cases: Sequence[Case], task: str, label: str) -> "Ranking":
        """An image's `text_hate` is judged by its `hate` label."""
        labelled = task.removeprefix("text_")
        cases = [case for case in cases if labelled in case.truth]
        scores = scores_of([case.decision for case in cases], task, label)
        hits = np.array([case.truth[labelled] == label for case in cases], bool)
        return cls(scores, hits, weights_of(cases))

    def at(self, threshold: float) -> Effect:
        flagged = self.scores >= threshold
        right, wrong = self.weights[flagged & self.hits], self.weights[flagged & ~self.hits]
        total = float(right.sum() + wrong.sum())
        return Effect(
            threshold=threshold,
            flagged=int(flagged.sum()),
            rate=PER * total / float(self.weights.sum()),
            precision=float(right.sum()) / total if total else None,
            least_precision=self._least_precision(right, wrong) if total else None,
            recall=float(right.sum() / self.weights[self.hits].sum()) if self.hits.any() else None,
        )

    def lowest_for(self, precision: float) -> float | None:
        """None if no threshold is that precise, or the file has no post to be wrong about."""
        if self.hits.all():
            return None
        thresholds, flagged = flagged_by_threshold(self.scores, self.weights)
        _, right = flagged_by_threshold(self.scores, self.weights * self.hits)
        _, posts = flagged_by_threshold(self.scores, np.ones(len(self.scores)))
        met = thresholds[(right >= (precision - 1e-9) * flagged) & (posts >= FEWEST_FLAGGED)]
        return float(met.min()) if len(met) else None

    def _least_precision(self, right: Floats, wrong: Floats) -> float:
        """Clopper and Pearson's bound on the counts, whose odds are then weighted."""
        if not len(right):
            return 0.0
        bound = beta.ppf(_DOUBT, len(right), len(wrong) + 1)
        others = wrong if len(wrong) else self.weights[~self.hits]
        odds = bound / (1 - bound) * right.mean() / (others.mean() if len(others) else 1)
        return float(odds / (1 + odds))


def flagged_by_threshold(scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each distinct score from the lowest, and the weight of the posts at or above it."""
    scored = scores >= 0
    thresholds, ranks = np.unique(scores[scored], return_inverse=True)
    return thresholds, np.bincount(ranks, weights[scored])[::-1].cumsum()[::-1].astype(float)


def abusive_share(cases: Sequence[Case]) -> float | None:
    known = [case.abusive for case in cases if case.abusive is not None]
    return sum(known) / len(known) if known else None


def weighted(cases: list[Case], base_rate: float) -> list[Case]:
    """The cases, weighted so that `base_rate` of them are abusive."""
    share = abusive_share(cases)
    if share is None or share in (0, 1):
        raise SetupError(
            "--base-rate needs posts labelled offensive or hate, and others that are not"
        )
    weights = {True: base_rate / share, False: (1 - base_rate) / (1 - share), None: 1.0}
    return [replace(case, weight=weights[case.abusive]) for case in cases]
