"""A labelled post with its decision: what every part of the report is computed from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from feedwarden.events.decision import Decision
from feedwarden.inputs.labels import LABELS

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
ABUSE = ("offensive", "hate")
UNSCORED = -1.0
"""Stands for a missing score, and meets no threshold."""


@dataclass(frozen=True)
class Case:
    line: int
    truth: dict[str, str]
    decision: Decision
    """The candidate's, if there is one."""
    before: Decision | None = None
    """What the candidate is compared with."""
    text: str = ""
    thumbnail: str | None = None
    weight: float = 1.0
    """How much more common its sort of post is in the feed than in the file."""

    @property
    def abusive(self) -> bool | None:
        """None if it is labelled for neither offence nor hate."""
        answers = [self.truth[task] == task for task in ABUSE if task in self.truth]
        return any(answers) if answers else None


def watched_labels(task: str) -> tuple[str, ...]:
    """The labels that a threshold makes sense for."""
    return (task,) if task in ABUSE else LABELS[task]


def scores_of(decisions: Sequence[Decision], task: str, label: str) -> Floats:
    return np.array([each.scores.get(task, {}).get(label, UNSCORED) for each in decisions], float)


def weights_of(cases: Sequence[Case]) -> Floats:
    return np.array([case.weight for case in cases], float)
