"""The decision that every valid post ends in."""

from typing import Any, Literal

import msgspec
from msgspec import UNSET, UnsetType

from feedwarden.events.post import Kind

Action = Literal["allow", "review", "alert", "not_assessed"]
Labels = dict[str, str | None]
"""By task. Null where the task was not assessed, or the model abstains."""
Scores = dict[str, dict[str, float]]
"""Probabilities by task, then by label."""


class Span(msgspec.Struct, frozen=True):
    """A run of words in one language, as offsets in Unicode code points into the post's text."""

    start: int
    end: int
    language: str


class Decision(msgspec.Struct, frozen=True, kw_only=True):
    """What to do with a post, and why. A replay repeats `id`, so consumers deduplicate on it."""

    version: Literal[1] = 1
    id: str
    post_id: str
    kind: Kind
    action: Action
    reasons: list[str]
    language: str | None
    code_mixed: bool
    spans: list[Span] | UnsetType = UNSET
    labels: Labels
    scores: Scores
    model: str
    policy: str
    meta: Any = UNSET
    text: str | UnsetType = UNSET
    knowledge: str | UnsetType = UNSET
