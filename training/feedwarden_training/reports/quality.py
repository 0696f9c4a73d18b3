"""How well a task's labels and scores agree with the file's. Every post counts once here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import average_precision_score, f1_score, precision_recall_curve

from feedwarden.events.decision import Decision
from feedwarden.inputs.labels import LABELS
from feedwarden_training.reports.cases import ABUSE, Case, Flags, scores_of, watched_labels

BINS = 10
ERRORS_PER_LABEL = 10
CURVE_POINTS = 200


@dataclass(frozen=True)
class Figures:
    """Of a group of posts. None where the posts cannot tell."""

    group: str
    posts: int
    unlabelled: int
    """Posts that the model gave no label. The measures of labels leave them out."""
    macro_f1: float | None
    macro_f1_before: float | None
    forced_f1: float | None
    """Macro-F1 with the top score standing in for a missing label."""
    forced_f1_before: float | None
    accuracy: float | None
    precision: float | None
    recall: float | None
    average_precision: float | None
    calibration_error: float | None


@dataclass(frozen=True)
class Curve:
    label: str
    points: list[tuple[float, float]]
    before: bool = False


@dataclass(frozen=True)
class Bin:
    score: float
    share: float
    """Of its posts that have the label."""
    posts: int


def by_language(cases: Sequence[Case], task: str) -> list[Figures]:
    groups: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        groups[case.decision.language or "Too short to tell"].append(case)
    rows = [
        ("All", list(cases)),
        *sorted(groups.items(), key=lambda each: (-len(each[1]), each[0])),
    ]
    if mixed := [case for case in cases if case.decision.code_mixed]:
        plain = [case for case in cases if not case.decision.code_mixed]
        rows += [("Code-mixed", mixed), ("Not code-mixed", plain)]
    return [_figures(name, group, task) for name, group in rows if group]


def confusion(cases: Sequence[Case], task: str) -> Counter[tuple[str, str | None]]:
    """Posts by the file's label and the model's."""
    return Counter((case.truth[task], case.decision.labels.get(task)) for case in cases)


def precision_recall(cases: Sequence[Case], task: str) -> list[Curve]:
    """Points are recall, then precision."""
    curves = []
    for label in watched_labels(task):
        hits = _hits(cases, task, label)
        for before, decisions in enumerate(([case.decision for case in cases], _before(cases))):
            if decisions and 0 < hits.sum() < len(hits):
                scores = scores_of(decisions, task, label)
                precision, recall, _ = precision_recall_curve(hits, scores)
                # The last point is a convention, not a threshold.
                kept = np.unique(np.linspace(0, len(recall) - 2, CURVE_POINTS).round().astype(int))
                points = list(zip(recall[kept].tolist(), precision[kept].tolist(), strict=True))
                curves.append(Curve(label, points, bool(before)))
    return curves


def calibration(cases: Sequence[Case], task: str, label: str) -> list[Bin]:
    scores = scores_of([case.decision for case in cases], task, label)
    hits, bins = _hits(cases, task, label), np.minimum(np.floor(scores * BINS), BINS - 1)
    return [
        Bin(float(scores[inside].mean()), float(hits[inside].mean()), int(inside.sum()))
        for at in range(BINS)
        if (inside := bins == at).any()
    ]


def worst_errors(cases: Sequence[Case], task: str) -> dict[str, list[tuple[Case, float]]]:
    """By the file's label: the wrong posts with the lowest score for it, and that score."""
    errors: dict[str, list[tuple[Case, float]]] = {label: [] for label in LABELS[task]}
    for case in cases:
        truth = case.truth[task]
        if _forced_label(case.decision, task) not in (truth, None):
            errors[truth].append((case, case.decision.scores[task][truth]))
    return {
        label: sorted(wrong, key=lambda each: each[1])[:ERRORS_PER_LABEL]
        for label, wrong in errors.items()
        if wrong
    }


def _figures(group: str, cases: list[Case], task: str) -> Figures:
    decisions = [case.decision for case in cases]
    pairs = _pairs(cases, decisions, task)
    precision = recall = None
    if task in ABUSE:
        precision = _mean([truth == task for truth, given in pairs if given == task])
        recall = _mean([given == task for truth, given in pairs if truth == task])
    areas, gaps = [], []
    for label in watched_labels(task):
        if 0 < (hits := _hits(cases, task, label)).sum() < len(hits):
            areas.append(average_precision_score(hits, scores_of(decisions, task, label)))
        if bins := calibration(cases, task, label):
            sizes = [each.posts for each in bins]
            misses = [abs(each.score - each.share) for each in bins]
            gaps.append(float(np.average(misses, weights=sizes)))
    return Figures(
        group=group,
        posts=len(cases),
        unlabelled=len(cases) - len(pairs),
        macro_f1=_macro_f1(pairs),
        macro_f1_before=_macro_f1(_pairs(cases, _before(cases), task)),
        forced_f1=_macro_f1(_pairs(cases, decisions, task, _forced_label)),
        forced_f1_before=_macro_f1(_pairs(cases, _before(cases), task, _forced_label)),
        accuracy=_mean([truth == given for truth, given in pairs]),
        precision=precision,
        recall=recall,
        average_precision=_mean(areas),
        calibration_error=_mean(gaps),
    )


def _before(cases: Sequence[Case]) -> list[Decision]:
    return [case.before for case in cases if case.before]


def _hits(cases: Sequence[Case], task: str, label: str) -> Flags:
    return np.array([case.truth[task] == label for case in cases])


def _label(decision: Decision, task: str) -> str | None:
    return decision.labels.get(task)


def _forced_label(decision: Decision, task: str) -> str | None:
    scores = decision.scores.get(task, {})
    return _label(decision, task) or max(scores, key=scores.__getitem__, default=None)


def _pairs(
    cases: list[Case],
    decisions: list[Decision],
    task: str,
    label_of: Callable[[Decision, str], str | None] = _label,
) -> list[tuple[str, str]]:
    """The file's label and the model's, where it has one."""
    return [
        (case.truth[task], given)
        for case, decision in zip(cases, decisions, strict=False)
        if (given := label_of(decision, task))
    ]


def _macro_f1(pairs: list[tuple[str, str]]) -> float | None:
    """Over the labels that the file uses: one that it never gives has no F1."""
    if not pairs:
        return None
    truth, given = zip(*pairs, strict=True)
    return float(f1_score(truth, given, labels=sorted(set(truth)), average="macro"))


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if len(values) else None
