"""The part of a comment bundle's manifest that tells how to read each language."""

from itertools import count

import msgspec
from msgspec.structs import replace

TASKS = ("sentiment", "offensive", "hate")
SENTIMENTS = ("negative", "neutral", "positive")
OUTPUTS = 5
"""Every tier gives these logits: the three sentiments, offensive, hate."""
SENTIMENT, ABUSE = slice(0, 3), slice(3, 5)
OTHER = "other"
"""The route of every language that has none of its own."""


class Exit(msgspec.Struct, frozen=True):
    """When a tier is sure enough of all three tasks for the later tiers to be skipped."""

    sentiment_lead: float
    """How far the top sentiment's logit must be ahead of the second."""
    clean_below: tuple[float, float]
    abusive_above: tuple[float, float]
    """Logits of offensive and hate. Each must be outside its pair of bounds."""


class Tier(msgspec.Struct, frozen=True):
    """Calibrated logits from those of this tier and the ones before it."""

    weights: list[list[float]]
    """A row per tier so far, a column per output."""
    bias: list[float]
    exit: Exit | None = None


class Route(msgspec.Struct, frozen=True):
    encoder: str
    """A key of the manifest's `bases`. Its weights are in `<encoder>.safetensors`."""
    tiers: list[Tier]
    """N-grams, the encoder's first layers, and the whole encoder."""
    label_offsets: list[float]
    """Added to the logits to choose labels, which tunes them for macro-F1."""

    def without_exits(self) -> "Route":
        return replace(self, tiers=[replace(tier, exit=None) for tier in self.tiers])


class CommentConfig(msgspec.Struct, frozen=True):
    routes: dict[str, Route]

    def unused_key(self, stem: str) -> str:
        used = {route.encoder for route in self.routes.values()}
        return next(key for number in count(1) if (key := f"{stem}-{number}") not in used)

    def route_name(self, language: str | None) -> str:
        """Text too short to have a language is read as English."""
        name = language or "en"
        return name if name in self.routes else OTHER
