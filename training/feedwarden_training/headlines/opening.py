"""Load the models that recipes and measurements call directly."""

from typing import Any

from feedwarden.models.bundle import bundle_in_use, shipped_bundle
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.comet import CometModel
from feedwarden.models.headline.translator import TranslatorModel
from feedwarden.settings import Settings


def open_comet(settings: Settings) -> CometModel:
    return CometModel(bundle_in_use("comet", settings), settings, Hardware.of(settings))


def open_translator(settings: Settings) -> TranslatorModel:
    return TranslatorModel(shipped_bundle("translator"), settings, Hardware.of(settings))


def with_headlines(settings: Settings, **changes: Any) -> Settings:
    return settings.model_copy(update={"headlines": settings.headlines.model_copy(update=changes)})
