"""The folder for everything that is downloaded or exported once."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(*parts: str) -> Path:
    """A folder under `FEEDWARDEN_CACHE`, or else under the user's cache. Created if missing."""
    folder = Path(os.environ.get("FEEDWARDEN_CACHE") or user_cache_path("feedwarden"), *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
