"""Build a model's runnable files once, into the user's cache."""

import shutil
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

from filelock import FileLock

from feedwarden.cache_folder import cache_folder
from feedwarden.child_python import python_command
from feedwarden.errors import SetupError


def exported(name: str, builder: str, *args: str | int | None) -> Path:
    """The folder that `builder(folder, *args)` fills. `builder` is written `module:function`.

    `name` must change whenever the files would. The builder runs in its own process, so PyTorch
    and the network are needed the first time only, and their memory is returned afterwards.
    """
    folder = cache_folder("models") / name
    if folder.exists():
        return folder
    with FileLock(folder.with_name(f"{name}.lock")):
        if not folder.exists():
            print(f"Preparing {name}. This happens once.", file=sys.stderr)
            _build(folder, builder, args)
    return folder


def _build(folder: Path, builder: str, args: tuple[str | int | None, ...]) -> None:
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    command = python_command(f"{__name__}:call_builder", builder, str(partial), *args)
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        shutil.rmtree(partial)
        cause = "\n".join(done.stderr.strip().splitlines()[-8:])
        raise SetupError(f"cannot prepare {folder.name} (exit status {done.returncode}):\n{cause}")
    partial.rename(folder)


def call_builder(builder: str, folder: str, *args: str | int | None) -> None:
    resolve_name(builder)(Path(folder), *args)
