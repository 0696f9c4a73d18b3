"""The time to a first answer."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from feedwarden.settings import Settings
from feedwarden_training.bench import comment_peers
from feedwarden_training.bench.comments import SCORE
from feedwarden_training.bench.timing import Comparison, seconds_each


def compare(_data: Path, _settings: Settings, _count: int, rounds: int) -> list[Comparison]:
    """From a new process to the first answer. The peer only has to load."""
    load = f"import transformers as t; t.pipeline('text-classification', '{comment_peers.MODEL}')"
    commands = ([*SCORE, "--text", "Thanks, that helped."], [sys.executable, "-c", load])

    def run(command: Sequence[list[str]]) -> None:
        subprocess.run(command[0], check=True, capture_output=True)

    timed = [[seconds_each(run, [command]) for command in commands] for _ in range(rounds + 1)]
    return [Comparison("score --text, from start", "stock, loading", *zip(*timed[1:], strict=True))]
