"""The failures that callers act on. Any other exception is a bug."""

import sys
from typing import Literal

Cause = Literal[
    "malformed",
    "unknown_kind",
    "too_large",
    "bad_image",
    "image_not_allowed",
    "image_unavailable",
    "model_failed",
]


class BadPost(Exception):
    """This post can never be assessed as it is: dead-letter it. `detail` never quotes its text."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(f"{cause}: {detail}")
        self.cause: Cause = cause
        self.detail = detail


class Outage(Exception):
    """A service is unavailable through no fault of the post: wait and retry."""


class SetupError(Exception):
    """A setting, file or installation is wrong. The message says what to change."""

    @classmethod
    def missing_extra(cls, extra: str, error: ModuleNotFoundError) -> "SetupError":
        # Another environment's pip would look for the name on PyPI, where it is not ours.
        command = f"{sys.executable} -m pip install 'feedwarden[{extra}]'"
        return cls(f"`{error.name}` is not installed. Run: {command}")
