"""What goes into the comment model and what comes out."""

import msgspec

from feedwarden.events.decision import Labels, Scores, Span
from feedwarden.models.contract import ModelSpec


class Comment(msgspec.Struct, frozen=True, array_like=True):
    text: str
    lang: str | None = None
    """The producer's claim. It settles the language only where the text leaves it open."""


class CommentResult(msgspec.Struct, frozen=True, tag=True, array_like=True):
    """Labels and scores for `sentiment`, `offensive` and `hate`. Blank text has no scores."""

    language: str | None
    code_mixed: bool
    spans: list[Span]
    labels: Labels
    scores: Scores
    gaps: list[str]
    """Why a label is null: `empty_text`, or `language_not_measured:<task>`."""
    passage: str | None
    """The most abusive window of a text that has several. None stands for the whole text."""


COMMENT = ModelSpec(
    name="comment",
    item=Comment,
    result=CommentResult,
    implementation="feedwarden.models.comment.model:CommentModel",
    probe=Comment("Thank you, that was useful."),
    batch=512,
)
