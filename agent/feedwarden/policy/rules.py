"""A policy, and the rules that a post's scores meet."""

import hashlib
from functools import cached_property
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from feedwarden.events.decision import Scores
from feedwarden.events.post import KINDS, Kind

_OFFENCE = ("offensive", "not_offensive")
_HATE = ("hate", "not_hate")
TASK_LABELS: dict[Kind, dict[str, tuple[str, ...]]] = {
    "comment": {
        "offensive": _OFFENCE,
        "hate": _HATE,
        "sentiment": ("negative", "neutral", "positive"),
    },
    "headline": {"offensive": _OFFENCE, "hate": _HATE, "polarity": ("left", "center", "right")},
    "image": {
        "hate": _HATE,
        "target": ("individual", "community", "organization"),
        "text_offensive": _OFFENCE,
        "text_hate": _HATE,
    },
}
Name = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9._-]{1,200}\Z")]
Language = Annotated[str, Meta(pattern=r"\A[a-z]{2,3}\Z")]


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, dict=True):
    name: Name
    action: Literal["review", "alert"]
    kinds: Annotated[tuple[Kind, ...], Meta(min_length=1)] | None = None
    """By default, every kind that has the task."""
    task: str
    label: str | None = None
    """By default `offensive` or `hate`. The other tasks have no default."""
    languages: Annotated[tuple[Language, ...], Meta(min_length=1)] | None = None
    min_score: Annotated[float, Meta(ge=0, le=1)]
    topic: Name | None = None

    def __post_init__(self) -> None:
        kinds = self.kinds or [kind for kind in KINDS if self.applies_to(kind)] or KINDS[:1]
        for kind in kinds:
            tasks = TASK_LABELS[kind]
            if self.task not in tasks:
                raise ValueError(f"`task` for kind {kind} must be one of {', '.join(tasks)}")
            if self.watched not in tasks[self.task]:
                raise ValueError(f"`label` must be one of {', '.join(tasks[self.task])}")
        if self.topic and self.action != "alert":
            raise ValueError('`topic` receives alerts, so it needs action = "alert"')

    @cached_property
    def watched(self) -> str:
        """The label whose score is compared with `min_score`."""
        return self.label or self.task.removeprefix("text_")

    def applies_to(self, kind: Kind) -> bool:
        return kind in self.kinds if self.kinds else self.task in TASK_LABELS[kind]


class Policy(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    version: Literal[1]
    """Of the file's format."""
    name: Name
    rules: Annotated[tuple[Rule, ...], Meta(min_length=1)]

    def __post_init__(self) -> None:
        names = [rule.name for rule in self.rules]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"more than one rule is named {', '.join(repeated)}")

    @cached_property
    def id(self) -> str:
        """What decisions carry as `policy`. It changes with any rule, and not with comments."""
        return f"{self.name}-{hashlib.sha256(msgspec.json.encode(self.rules)).hexdigest()[:8]}"

    @property
    def topics(self) -> list[str]:
        return sorted({rule.topic for rule in self.rules if rule.topic})

    def matches(self, kind: Kind, language: str | None, scores: Scores) -> list[Rule]:
        """The rules that are met: alerts first, and otherwise in the file's order."""
        return [
            rule
            for rule in self._by_kind[kind]
            if rule.task in scores
            and scores[rule.task][rule.watched] >= rule.min_score
            and (rule.languages is None or language in rule.languages)
        ]

    @cached_property
    def _by_kind(self) -> dict[Kind, list[Rule]]:
        ordered = sorted(self.rules, key=lambda rule: rule.action != "alert")
        return {kind: [rule for rule in ordered if rule.applies_to(kind)] for kind in KINDS}
