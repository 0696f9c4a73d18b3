"""Batch a source that may block, such as a pipe, without making any item wait for the next."""

from collections.abc import Callable, Iterable, Iterator
from threading import Condition, Thread
from typing import TypeVar

T = TypeVar("T")
GATHER_SECONDS = 0.02


def read_ahead(
    items: Iterable[T], size_of: Callable[[T], int], most: int, most_size: int
) -> Iterator[list[T]]:
    """Yield what a thread has read so far. It reads at most one full batch ahead.

    An exception from `items` is raised after the items that came before it.
    """
    changed = Condition()
    batch: list[T] = []
    size = 0
    endings: list[Exception | None] = []

    def full() -> bool:
        return len(batch) >= most or size >= most_size

    def started() -> bool:
        return bool(batch or endings)

    def fill() -> None:
        nonlocal size
        ending = None
        try:
            for item in items:
                with changed:
                    batch.append(item)
                    size += size_of(item)
                    if len(batch) == 1 or full():
                        changed.notify()
                        changed.wait_for(lambda: not full())
        except Exception as error:
            ending = error
        with changed:
            endings.append(ending)
            changed.notify()

    Thread(target=fill, daemon=True).start()
    ended = False
    while not ended:
        with changed:
            changed.wait_for(started)
            changed.wait_for(lambda: full() or endings, GATHER_SECONDS)
            taken, batch, size, ended = batch, [], 0, bool(endings)
            changed.notify()
        if taken:
            yield taken
    if endings[0]:
        raise endings[0]
