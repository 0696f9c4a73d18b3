"""Time contenders in turn, and report their ratios."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

from feedwarden_training.tables import print_table

T = TypeVar("T")


@dataclass(frozen=True)
class Comparison:
    """Seconds per post, a figure per round."""

    work: str
    peer: str
    ours: Sequence[float]
    theirs: Sequence[float]


def seconds_each(work: Callable[[Sequence[T]], object], items: Sequence[T]) -> float:
    started = time.perf_counter()
    work(items)
    return (time.perf_counter() - started) / len(items)


def rounds_of(items: Sequence[T], rounds: int) -> list[Sequence[T]]:
    """Each round has posts of its own, so that nothing is timed on what it has seen."""
    size = len(items) // rounds
    return [items[at * size : (at + 1) * size] for at in range(rounds)]


def report(comparisons: Sequence[Comparison]) -> None:
    rows = []
    for each in comparisons:
        ratios = [theirs / ours for ours, theirs in zip(each.ours, each.theirs, strict=True)]
        spread = f"{median(ratios):.2f} ({min(ratios):.2f}-{max(ratios):.2f})"
        times = (f"{median(one) * 1000:.4g}" for one in (each.ours, each.theirs))
        rows.append([each.work, each.peer, *times, spread])
    columns = ("work", "peer", "ours, ms", "peer, ms", "times faster (range)")
    print_table("Medians over the rounds", columns, rows)
