"""The decisions that a candidate bundle or policy changes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from feedwarden.events.decision import Action
from feedwarden_training.reports.cases import Case

SHOWN_PER_MOVE = 200


@dataclass(frozen=True)
class Move:
    before: Action
    after: Action
    posts: int
    abusive: int
    harmless: int
    shown: list[Case]


@dataclass(frozen=True)
class Relabelling:
    posts: int
    corrected: int
    broken: int


@dataclass(frozen=True)
class Changes:
    moves: list[Move]
    labels: dict[str, Relabelling]
    """By task."""

    @property
    def posts(self) -> int:
        return sum(move.posts for move in self.moves)


def changes_in(cases: Sequence[Case]) -> Changes | None:
    """None without a candidate."""
    pairs = [(case, case.before) for case in cases if case.before]
    if not pairs:
        return None
    moved: dict[tuple[Action, Action], list[Case]] = defaultdict(list)
    outcomes: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for case, before in pairs:
        if before.action != case.decision.action:
            moved[before.action, case.decision.action].append(case)
        for task, truth in case.truth.items():
            if (old := before.labels.get(task)) != (new := case.decision.labels.get(task)):
                outcomes[task].append((new == truth, old == truth))
    moves = []
    for actions, group in sorted(moved.items(), key=lambda each: -len(each[1])):
        sorts = Counter(case.abusive for case in group)
        moves.append(Move(*actions, len(group), sorts[True], sorts[False], group[:SHOWN_PER_MOVE]))
    labels = {
        task: Relabelling(len(each), sum(new for new, _ in each), sum(old for _, old in each))
        for task, each in outcomes.items()
    }
    return Changes(moves, labels)
