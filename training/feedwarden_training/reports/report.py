"""Everything that the page shows, gathered from the cases."""

from collections import Counter
from dataclasses import dataclass

from feedwarden.events.decision import Action
from feedwarden.events.post import Kind
from feedwarden.inputs.labels import LABELS, TASKS
from feedwarden.policy.rules import Policy
from feedwarden_training.reports import quality
from feedwarden_training.reports.cases import ABUSE, Case, watched_labels
from feedwarden_training.reports.changes import Changes, changes_in
from feedwarden_training.reports.proposal import Goal, Proposal, propose
from feedwarden_training.reports.thresholds import STEPS, Effect, Ranking, abusive_share, weighted


@dataclass(frozen=True)
class TaskSection:
    kind: Kind
    task: str
    labels: tuple[str, ...]
    is_yes_or_no: bool
    figures: list[quality.Figures]
    """The first is of all posts."""
    confusion: Counter[tuple[str, str | None]]
    curves: list[quality.Curve]
    calibration: dict[str, list[quality.Bin]]
    thresholds: dict[str, list[Effect]]
    errors: dict[str, list[tuple[Case, float]]]


@dataclass(frozen=True)
class Report:
    name: str
    cases: list[Case]
    faults: list[str]
    actions: Counter[tuple[bool | None, Action]]
    """Posts by whether they are abusive, and their action."""
    abusive_share: float | None
    base_rate: float | None
    sections: list[TaskSection]
    proposal: Proposal
    changes: Changes | None


def build_report(
    name: str,
    cases: list[Case],
    faults: list[str],
    policy: Policy,
    goal: Goal,
    base_rate: float | None,
) -> Report:
    if base_rate is not None:
        cases = weighted(cases, base_rate)
    sections = [
        _section(kind, task, group)
        for kind, tasks in TASKS.items()
        for task in tasks
        if (group := [case for case in cases if case.decision.kind == kind and task in case.truth])
    ]
    return Report(
        name=name,
        cases=cases,
        faults=faults,
        actions=Counter((case.abusive, case.decision.action) for case in cases),
        abusive_share=abusive_share(cases),
        base_rate=base_rate,
        sections=sections,
        proposal=propose(cases, policy, goal),
        changes=changes_in(cases),
    )


def _section(kind: Kind, task: str, cases: list[Case]) -> TaskSection:
    rankings = {label: Ranking.of(cases, task, label) for label in watched_labels(task)}
    return TaskSection(
        kind=kind,
        task=task,
        labels=LABELS[task],
        is_yes_or_no=task in ABUSE,
        figures=quality.by_language(cases, task),
        confusion=quality.confusion(cases, task),
        curves=quality.precision_recall(cases, task),
        calibration={label: quality.calibration(cases, task, label) for label in rankings},
        thresholds={label: [*map(each.at, STEPS)] for label, each in rankings.items()},
        errors=quality.worst_errors(cases, task),
    )
