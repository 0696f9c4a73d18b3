"""The batches that an agent holds, bounded in number and in bytes."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from aiokafka import ConsumerRecord

from feedwarden.settings.worker import WorkerSettings
from feedwarden.stream.ledger import Receipt


class Batch:
    """Records of one topic. Its offsets are committed only after `receipt.done` is set."""

    def __init__(
        self, hand: "Hand", records: list[ConsumerRecord], size: int, receipt: Receipt
    ) -> None:
        self._hand = hand
        self.topic: str = records[0].topic
        self.records = records
        self.size = size
        self.receipt = receipt
        self.read_at = time.monotonic()
        self.abandoned = False

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run `work` until it ends or the batch's partitions go to another worker."""
        task = self._hand.spawn(work)
        if self.abandoned:
            task.cancel()
        return task

    def release(self) -> None:
        """Drop the records, which makes room for the next batch."""
        self.records = []
        self._hand.release(self)


class Hand:
    """One topic's batches in hand, and the tasks that work on them."""

    def __init__(self, limits: WorkerSettings, on_bug: Callable[[BaseException], None]) -> None:
        self._limits = limits
        self._on_bug = on_bug
        self._held: set[Batch] = set()
        self._room = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    def records(self) -> list[ConsumerRecord]:
        return [record for batch in self._held for record in batch.records]

    async def has_room(self) -> bool:
        """If not, it waits up to a second for a batch to be released, and should be asked again."""
        size = sum(batch.size for batch in self._held)
        if len(self._held) < self._limits.batches and size < self._limits.buffer_bytes:
            return True
        self._room.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self._room.wait()
        return False

    def hold(self, records: list[ConsumerRecord], size: int, receipt: Receipt) -> Batch:
        self._held.add(batch := Batch(self, records, size, receipt))
        return batch

    def release(self, batch: Batch) -> None:
        self._held.discard(batch)
        self._room.set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def abandon(self) -> None:
        for batch in list(self._held):
            batch.abandoned = True
            batch.release()
        for task in self._tasks:
            task.cancel()

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._on_bug(error)
