"""Decide on images as the product does: from their bytes, through `Moderator`."""

import base64
from collections.abc import Iterable, Sequence

import numpy as np

from feedwarden import Decision, Moderator, Settings
from feedwarden.errors import SetupError
from feedwarden.events.post import Post

FLAGS = ("review", "alert")


def showing_text(settings: Settings) -> Moderator:
    """Its decisions carry the text that was read."""
    decisions = settings.decisions.model_copy(update={"include_text": True})
    return Moderator(settings.model_copy(update={"decisions": decisions}))


def decide(moderator: Moderator, contents: Iterable[bytes | str]) -> list[Decision]:
    """Bytes are an image, and a string is a comment."""
    decisions = []
    for outcome in moderator.assess(_post(str(at), each) for at, each in enumerate(contents)):
        if not isinstance(outcome, Decision):
            raise SetupError(f"row {outcome.post_id} of a set was refused: {outcome.detail}")
        decisions.append(outcome)
    return decisions


def share(decisions: Sequence[Decision], *actions: str) -> float:
    return float(np.mean([each.action in actions for each in decisions]))


def _post(name: str, content: bytes | str) -> Post:
    if isinstance(content, str):
        return Post(name, "comment", content)
    return Post(name, "image", image=f"data:image/*;base64,{base64.b64encode(content).decode()}")
