"""Models that cost next to nothing, for measuring delivery rather than labels.

Markers in the input steer them: `[hate]` scores high, `[slow]` takes a while, `[raise]` raises,
`[hang]` never returns, and `[crash]` ends the process.
"""

import os
import shutil
import signal
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from feedwarden.models.bundle import SHIPPED, bundle_version
from feedwarden.models.comment import spec as comment
from feedwarden.models.contract import Hardware, ModelSpec
from feedwarden.models.headline import spec as headline
from feedwarden.models.image import spec as image
from feedwarden.settings import Settings


class _StandIn:
    name: str

    def __init__(self, bundle: Path, settings: Settings, hardware: Hardware) -> None:
        self.version = bundle_version(bundle, self.name)


def _hate_in(text: str) -> float:
    if "[raise]" in text:
        raise ValueError(text)
    if "[crash]" in text:
        os._exit(1)
    if "[hang]" in text:
        signal.pause()
    if "[slow]" in text:
        time.sleep(0.02)
    return 0.999 if "[hate]" in text else 0.001


def _comment_result(hate: float) -> comment.CommentResult:
    labels = {"sentiment": "neutral", "offensive": "not_offensive"}
    scores = {
        "sentiment": {"negative": 0.1, "neutral": 0.8, "positive": 0.1},
        "offensive": {"offensive": 0.01, "not_offensive": 0.99},
        "hate": {"hate": hate, "not_hate": round(1 - hate, 3)},
    }
    verdict = "hate" if hate > 0.5 else "not_hate"
    return comment.CommentResult("en", False, [], {**labels, "hate": verdict}, scores, [], None)


class StandInComment(_StandIn):
    name = "comment"

    def predict(self, items: Sequence[comment.Comment]) -> list[comment.CommentResult]:
        return [_comment_result(_hate_in(item.text)) for item in items]


class StandInHeadline(_StandIn):
    name = "headline"

    def predict(self, items: Sequence[headline.Headline]) -> list[headline.HeadlineResult]:
        scores = {"polarity": {"left": 0.05, "center": 0.9, "right": 0.05}}
        return [headline.HeadlineResult("center", True, scores) for _ in items]


class StandInImage(_StandIn):
    """Reads any bytes. It gives its own version as the image's text, so a stale result shows."""

    name = "image"

    def predict(self, items: Sequence[image.ImageItem]) -> list[image.ImageResult]:
        return [self._judged(_hate_in(item.content[:64].decode("latin-1"))) for item in items]

    def _judged(self, hate: float) -> image.ImageResult:
        text = _comment_result(hate)
        labels = {"hate": text.labels["hate"], "target": "community" if hate > 0.5 else None}
        target = {"individual": 0.1, "community": 0.8, "organization": 0.1}
        scores = {"hate": text.scores["hate"], "target": target}
        return image.ImageResult(self.version, [], labels, scores, [])


COMMENT = replace(comment.COMMENT, implementation=f"{__name__}:StandInComment")
HEADLINE = replace(headline.HEADLINE, implementation=f"{__name__}:StandInHeadline")
IMAGE = replace(image.IMAGE, implementation=f"{__name__}:StandInImage")
STAND_INS: dict[str, ModelSpec[Any, Any]] = {spec.name: spec for spec in (COMMENT, HEADLINE, IMAGE)}


def write_repository(folder: Path) -> Path:
    """The shipped Triton repository's configuration, serving the stand-ins."""
    for name in STAND_INS:
        bundle = folder / name / "1" / "bundle"
        bundle.mkdir(parents=True)
        (bundle / "note.txt").write_text("A stand-in's version is the hash of this folder.\n")
        shutil.copy(SHIPPED / name / "config.pbtxt", folder / name)
        (bundle.parent / "model.py").write_text(
            "from feedwarden.engines.backend import Backend\n\n\n"
            f'class TritonPythonModel(Backend):\n    spec = "{__name__}:{name.upper()}"\n'
        )
    return folder
