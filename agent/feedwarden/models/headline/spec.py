"""What goes into the headline model, the translator and COMET, and what comes out."""

from dataclasses import replace

import msgspec

from feedwarden.events.decision import Scores
from feedwarden.models.contract import ModelSpec

ENGLISH = "en"
POLARITIES = ("left", "center", "right")
MAX_CHARS = 500
"""The start of a text that is read for polarity and knowledge."""


class Headline(msgspec.Struct, frozen=True, array_like=True):
    text: str
    language: str | None = None
    """As detected. None, for a text too short to have one, is assessed."""
    knowledge: str | None = None
    """COMET's English inferences, in the paper's template."""


class HeadlineResult(msgspec.Struct, frozen=True, tag=True, array_like=True):
    polarity: str | None
    political: bool
    scores: Scores
    """For `polarity` and `political`. Blank text has none."""
    gap: str | None = None
    """Why it was not assessed: `empty_text`, or `language_not_measured:polarity`."""


class Passage(msgspec.Struct, frozen=True, array_like=True):
    """A text to translate. One of the two languages is English."""

    text: str
    source: str
    target: str = ENGLISH


class Translation(msgspec.Struct, frozen=True, tag=True, array_like=True):
    text: str | None
    fault: str | None = None
    """Where there is no text: why no translator is loaded, and what to do about it."""


class Event(msgspec.Struct, frozen=True, array_like=True):
    """An English headline, as COMET's subject."""

    text: str


class Inferences(msgspec.Struct, frozen=True, tag=True, array_like=True):
    tails: list[str]
    """One per relation, in the order of `RELATIONS`."""


HEADLINE = ModelSpec(
    name="headline",
    item=Headline,
    result=HeadlineResult,
    implementation="feedwarden.models.headline.model:HeadlineModel",
    probe=Headline("Parliament debates the budget", ENGLISH),
    batch=256,
)
INFORMED_HEADLINE = replace(HEADLINE, cached=True)
"""The same model, for items with knowledge, which are four times as long to encode."""

TRANSLATOR = ModelSpec(
    name="translator",
    item=Passage,
    result=Translation,
    implementation="feedwarden.models.headline.translator:TranslatorModel",
    probe=Passage("Bună ziua", "ro"),
    batch=64,
    cached=True,
)
COMET = ModelSpec(
    name="comet",
    item=Event,
    result=Inferences,
    implementation="feedwarden.models.headline.comet:CometModel",
    probe=Event("Parliament debates the budget"),
    batch=64,
    cached=True,
)
