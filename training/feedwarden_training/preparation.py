"""What every training, evaluation and benchmark command does first."""

import logging
import os
from importlib.util import find_spec

from feedwarden.errors import SetupError


def prepare() -> None:
    if not find_spec("sklearn"):
        raise SetupError.missing_extra("train", ModuleNotFoundError(name="sklearn"))
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger(__package__).setLevel(logging.INFO)
