"""The alert that asks a moderator to look at a post."""

from typing import Any, Literal

import msgspec
from msgspec import UNSET

from feedwarden.events.decision import Labels, Scores
from feedwarden.events.post import Kind


class Entity(msgspec.Struct, frozen=True):
    """A person, group or organisation named in an image."""

    text: str
    type: str


class Alert(msgspec.Struct, frozen=True, kw_only=True):
    """One rule's finding. Posts with identical content share `group`.

    `post_ids` lists the posts that this record reports, and `count` is the group's size so far.
    """

    version: Literal[1] = 1
    id: str
    decision_id: str
    post_id: str
    kind: Kind
    author: str | None
    rule: str
    language: str | None
    labels: Labels
    scores: Scores
    passage: str
    entities: list[Entity]
    group: str
    count: int
    post_ids: list[str]
    model: str
    policy: str
    meta: Any = UNSET
