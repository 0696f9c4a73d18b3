"""What every pipeline gives the policy."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from feedwarden.errors import BadPost
from feedwarden.events.alert import Entity
from feedwarden.events.decision import Labels, Scores, Span
from feedwarden.events.post import Post


class Assessment(msgspec.Struct, frozen=True, kw_only=True):
    """What the models say about one post."""

    language: str | None
    code_mixed: bool
    spans: Sequence[Span] = ()
    labels: Labels
    scores: Scores
    assessed: bool
    """False if the post may not be called clean. A high score still flags it."""
    gaps: Sequence[str] = ()
    """What was not assessed or was done a lesser way, as short codes. They end up in `reasons`."""
    passage: str
    """The text that a moderator should read: the worst part of a comment, or an image's text."""
    entities: Sequence[Entity] = ()
    knowledge: str | None = None
    image_digest: bytes = b""
    """SHA-256 of the image's bytes, however they were delivered."""
    model: str
    """The versions of the models behind the result, joined by `+`."""


class Pipeline(Protocol):
    """Built as `Pipeline(engine, settings)`."""

    async def assess(self, posts: Sequence[Post]) -> Sequence[Assessment | BadPost]:
        """One result per post of this pipeline's kind, in order. Raises `Outage`."""

    async def close(self) -> None: ...
