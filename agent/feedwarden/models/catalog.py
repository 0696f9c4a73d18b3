"""Find a model's spec by its name."""

from pkgutil import resolve_name
from typing import Any

from feedwarden.models.contract import ModelSpec

_SPECS = {
    "comment": "feedwarden.models.comment.spec:COMMENT",
    "headline": "feedwarden.models.headline.spec:HEADLINE",
    "translator": "feedwarden.models.headline.spec:TRANSLATOR",
    "comet": "feedwarden.models.headline.spec:COMET",
    "image": "feedwarden.models.image.spec:IMAGE",
}
MODEL_NAMES = tuple(_SPECS)


def spec_of(name: str) -> ModelSpec[Any, Any]:
    spec: ModelSpec[Any, Any] = resolve_name(_SPECS[name])
    return spec
