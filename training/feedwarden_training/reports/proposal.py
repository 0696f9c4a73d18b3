"""A policy's rules with their thresholds moved to meet a precision or a review budget."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from feedwarden.policy.rules import Policy, Rule
from feedwarden_training.reports.cases import UNSCORED, Case, Flags, Floats, scores_of, weights_of
from feedwarden_training.reports.thresholds import (
    FEWEST_FLAGGED,
    PER,
    Effect,
    Ranking,
    flagged_by_threshold,
)


@dataclass(frozen=True)
class Goal:
    precision: float | None
    """Of each alert rule."""
    review_budget: int | None
    """Posts sent to review, by all rules together, in every `PER`."""


@dataclass(frozen=True)
class Suggestion:
    """For a rule that applies to some of the file's posts."""

    rule: Rule
    proposed: float | None
    why_kept: str | None
    effect: Effect | None
    """Of the rule alone, at the threshold that it ends with. None without labels for its task."""


@dataclass(frozen=True)
class Load:
    """What a policy flags: rates are in every `PER` posts, shares are of abusive posts."""

    alerts: float
    reviews: float
    alerted_share: float | None
    flagged_share: float | None


@dataclass(frozen=True)
class Proposal:
    goal: Goal
    suggestions: list[Suggestion]
    now: Load
    proposed: Load
    toml: str


def propose(cases: Sequence[Case], policy: Policy, goal: Goal) -> Proposal:
    scores = {rule: _scores(cases, rule) for rule in policy.rules}
    rankings = {
        rule: Ranking.of([case for case in cases if _covers(rule, case)], rule.task, rule.watched)
        for rule in policy.rules
        if (scores[rule] > UNSCORED).any()
    }
    now = {rule: rule.min_score for rule in policy.rules}
    moved: dict[Rule, float] = {}
    kept: dict[Rule, str] = {}
    for rule, ranking in rankings.items():
        if rule.action != "alert" or goal.precision is None:
            continue
        if (threshold := ranking.lowest_for(goal.precision)) is not None:
            moved[rule] = threshold
        elif ranking.hits.all() or not ranking.hits.any():
            kept[rule] = f"needs posts labelled {rule.watched}, and others that are not"
        else:
            kept[rule] = f"no threshold is that precise on {FEWEST_FLAGGED} posts or more"
    reviews = [rule for rule in rankings if rule.action == "review"]
    if reviews and goal.review_budget is not None:
        highest = np.max([scores[rule] for rule in reviews], axis=0)
        highest[_met(scores, now | moved, "alert")] = UNSCORED
        threshold = _within_budget(highest, weights_of(cases), goal.review_budget)
        if threshold is None:
            kept |= dict.fromkeys(reviews, "posts that score 1 already exceed the budget")
        else:
            moved |= dict.fromkeys(reviews, threshold)
    suggestions = [
        Suggestion(
            rule,
            moved.get(rule),
            kept.get(rule),
            ranking.at(moved.get(rule, rule.min_score)) if len(ranking.hits) else None,
        )
        for rule, ranking in rankings.items()
    ]
    loads = (_load(cases, scores, thresholds) for thresholds in (now, now | moved))
    return Proposal(goal, suggestions, next(loads), next(loads), _toml(policy, moved))


def _covers(rule: Rule, case: Case) -> bool:
    decision = case.decision
    in_language = rule.languages is None or decision.language in rule.languages
    return rule.applies_to(decision.kind) and in_language


def _scores(cases: Sequence[Case], rule: Rule) -> Floats:
    scores = scores_of([case.decision for case in cases], rule.task, rule.watched)
    return np.where([_covers(rule, case) for case in cases], scores, UNSCORED)


def _met(scores: dict[Rule, Floats], thresholds: dict[Rule, float], action: str) -> Flags:
    met = [(scores[rule] >= at) & (rule.action == action) for rule, at in thresholds.items()]
    return np.array(np.any(met, axis=0))


def _within_budget(scores: Floats, weights: Floats, budget: int) -> float | None:
    thresholds, flagged = flagged_by_threshold(scores, weights)
    met = thresholds[PER * flagged <= (budget + 1e-6) * weights.sum()]
    if len(met):
        return float(met.min())
    return 1.0 if scores.max() < 1 else None


def _load(cases: Sequence[Case], scores: dict[Rule, Floats], thresholds: dict[Rule, float]) -> Load:
    weights, abusive = weights_of(cases), np.array([bool(case.abusive) for case in cases])
    alerted = _met(scores, thresholds, "alert")
    reviewed = _met(scores, thresholds, "review") & ~alerted
    return Load(
        alerts=PER * float(np.average(alerted, weights=weights)),
        reviews=PER * float(np.average(reviewed, weights=weights)),
        alerted_share=float(alerted[abusive].mean()) if abusive.any() else None,
        flagged_share=float((alerted | reviewed)[abusive].mean()) if abusive.any() else None,
    )


def _toml(policy: Policy, moved: dict[Rule, float]) -> str:
    """A rule holds only names, numbers and lists of names, which TOML writes as JSON does."""
    lines = [f"version = {policy.version}", f"name = {json.dumps(policy.name)}"]
    for rule in policy.rules:
        fields = msgspec.structs.asdict(rule) | {"min_score": moved.get(rule, rule.min_score)}
        lines += ["", "[[rules]]"]
        lines += [f"{key} = {json.dumps(each)}" for key, each in fields.items() if each is not None]
    return "\n".join(lines) + "\n"
