"""Folders in the cache that are filled once."""

import fcntl
import shutil
from collections.abc import Callable
from pathlib import Path

from feedwarden.cache_folder import cache_folder
from feedwarden.services.progress import console


def downloaded(name: str, source: str, fill: Callable[[Path], None]) -> Path:
    """The folder `name`, which one process fills while any others wait.

    It is filled in place, since conda packages record their own path.
    """
    folder = cache_folder("programs") / name
    complete = folder / ".complete"
    if not complete.exists():
        with (folder.parent / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                console.print(f"Fetching {name} from {source} (first use only)")
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                complete.touch()
    return folder
