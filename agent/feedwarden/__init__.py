"""Streaming moderation of comments, headlines and images."""

import os
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from feedwarden.errors import Outage, SetupError
    from feedwarden.events.dead_letter import DeadLetter
    from feedwarden.events.decision import Decision
    from feedwarden.events.post import Post
    from feedwarden.moderator import Moderator
    from feedwarden.settings import Settings

__all__ = ["DeadLetter", "Decision", "Moderator", "Outage", "Post", "Settings", "SetupError"]
__version__ = "0.1.0"

# ONNX Runtime reports its use to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_HOMES = {
    "DeadLetter": "events.dead_letter",
    "Decision": "events.decision",
    "Moderator": "moderator",
    "Outage": "errors",
    "Post": "events.post",
    "Settings": "settings",
    "SetupError": "errors",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_HOMES[name]}:{name}")
