"""Which offsets may be committed."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Generic, TypeVar

Partition = TypeVar("Partition", bound=Hashable)


class Receipt:
    """Set `done` once Kafka has confirmed all that follows from the records."""

    done = False


class Ledger(Generic[Partition]):
    """Batches in the order they were read. It never counts offsets, so gaps mean nothing to it."""

    def __init__(self) -> None:
        self._open: defaultdict[Partition, list[tuple[int, Receipt]]] = defaultdict(list)
        self._finished: dict[Partition, int] = {}

    def add(self, positions: Mapping[Partition, int]) -> Receipt:
        """Note a batch, by the offset that follows it in each of its partitions."""
        receipt = Receipt()
        for partition, position in positions.items():
            self._open[partition].append((position, receipt))
        return receipt

    def finished(self) -> dict[Partition, int]:
        """For each partition, the offset before which every batch is done."""
        for partition, batches in self._open.items():
            kept: list[tuple[int, Receipt]] = []
            for position, receipt in batches:
                if receipt.done and not kept:
                    self._finished[partition] = position
                elif receipt.done and kept[-1][1].done:
                    # One entry per run, so that the list stays short behind a stuck batch.
                    kept[-1] = (position, receipt)
                else:
                    kept.append((position, receipt))
            batches[:] = kept
        return dict(self._finished)

    def settled(self) -> bool:
        self.finished()
        return not any(self._open.values())
