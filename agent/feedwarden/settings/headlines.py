"""Settings of the headline model, the translator and COMET."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from feedwarden.settings.section import Section

Language = Annotated[str, StringConstraints(pattern="^[a-z]{2,3}$")]


class Seq2Seq(Section):
    """A Hugging Face sequence-to-sequence model, and how to ask it."""

    model: Annotated[str, StringConstraints(min_length=1)]
    """Its name on the Hub, or its folder."""
    revision: str | None = None
    """A commit or tag on the Hub."""
    prompt: Annotated[str, StringConstraints(pattern=r"\{text\}")] = "{text}"
    """The model's input. For COMET, `{relation}` in it asks once per relation."""
    source_token: str | None = None
    """A language token that opens the input, as multilingual translators need."""
    target_token: str | None = None
    """A language token that the output is made to open with."""


class HeadlineSettings(Section):
    knowledge: Literal["always", "uncertain", "off"] = "uncertain"
    """When to translate and run COMET. `uncertain`: for political headlines without a label."""
    min_confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    """The least probability for a polarity label, in place of the bundle's own thresholds."""
    translate_back: bool = False
    """With `decisions.include_knowledge`, give the inferences in the headline's language."""
    comet: Seq2Seq | None = None
    """A COMET checkpoint to use in place of the shipped student."""
    translators: dict[Language, Seq2Seq] = {
        "cs": Seq2Seq(model="Helsinki-NLP/opus-mt-cs-en"),
        "fi": Seq2Seq(model="Helsinki-NLP/opus-mt-fi-en"),
        "ro": Seq2Seq(model="Helsinki-NLP/opus-mt-roa-en"),
        "sl": Seq2Seq(model="Helsinki-NLP/opus-mt-sla-en"),
        "sv": Seq2Seq(model="Helsinki-NLP/opus-mt-sv-en"),
    }
    """Translators into English, by language. Setting it replaces the whole table."""
    back_translators: dict[Language, Seq2Seq] = {
        "cs": Seq2Seq(model="Helsinki-NLP/opus-mt-en-cs"),
        "fi": Seq2Seq(model="Helsinki-NLP/opus-mt-en-fi"),
        "ro": Seq2Seq(model="Helsinki-NLP/opus-mt-en-ro"),
        "sl": Seq2Seq(model="Helsinki-NLP/opus-mt-en-sla", source_token=">>slv<<"),
        "sv": Seq2Seq(model="Helsinki-NLP/opus-mt-en-sv"),
    }
    """Translators from English. They are loaded only for `translate_back`."""

    def directions(self) -> dict[tuple[str, str], Seq2Seq]:
        """The translators that are put to use, by source and target language."""
        if self.knowledge == "off":
            return {}
        back = self.back_translators if self.translate_back else {}
        return {
            **{(language, "en"): source for language, source in self.translators.items()},
            **{("en", language): source for language, source in back.items()},
        }
