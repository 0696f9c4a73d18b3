"""What goes into the image model and what comes out."""

import msgspec

from feedwarden.events.alert import Entity
from feedwarden.events.decision import Labels, Scores
from feedwarden.models.contract import ModelSpec

UNREAD_TEXT = "unread_text"
_WHITE_PIXEL_GIF = bytes.fromhex(
    "47494638376101000100800000ffffff0000002c00000000010001000002024401003b"
)


class ImageItem(msgspec.Struct, frozen=True, array_like=True):
    content: bytes
    caption: str = ""


class ImageResult(msgspec.Struct, frozen=True, tag=True, array_like=True):
    """Labels and scores for `hate` and `target`. The target's assume that there is hate."""

    text: str
    """What OCR read, over all the frames that were assessed."""
    entities: list[Entity]
    labels: Labels
    scores: Scores
    gaps: list[str]
    """`unread_text` if text was found and could not be read."""


IMAGE = ModelSpec(
    name="image",
    item=ImageItem,
    result=ImageResult,
    implementation="feedwarden.models.image.model:ImageModel",
    probe=ImageItem(_WHITE_PIXEL_GIF),
    batch=8,
    cached=True,
)
