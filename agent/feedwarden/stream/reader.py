"""Reading one topic in batches as a member of the group, and committing what is finished.

Each topic has its own member and connection. So an agent pauses by not asking for more, and a
stalled topic cannot hold up another.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord, TopicPartition
from aiokafka.errors import (
    CommitFailedError,
    IllegalStateError,
    KafkaError,
    NoOffsetForPartitionError,
    OffsetOutOfRangeError,
)

from feedwarden.monitoring import metrics
from feedwarden.settings import Settings
from feedwarden.stream.connection import client_options, close, describe
from feedwarden.stream.ledger import Ledger, Receipt
from feedwarden.stream.outages import Outages, Wait

COMMIT_SECONDS = 0.5
_REBALANCE_GRACE = 5
_LAST_COMMIT_SECONDS = 2
_LAG_SECONDS = 2
_ANSWER_SECONDS = 10
_FETCH_BYTES = 2**20
# Records are unpacked a few at a time, since a compressed fetch can hold any number of bytes.
_STEP = 8
log = logging.getLogger(__name__)


def group_of(settings: Settings) -> str:
    group, shadow = settings.kafka.group, settings.worker.shadow
    return f"{group}.shadow.{shadow}" if shadow else group


class Batch:
    """Records of one topic. Its offsets are committed only after `receipt.done` is set."""

    def __init__(
        self, reader: "TopicReader", records: list[ConsumerRecord], size: int, receipt: Receipt
    ) -> None:
        self.reader = reader
        self.records = records
        self.size = size
        self.receipt = receipt
        self.read_at = time.monotonic()
        self.abandoned = False

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run `work` until it ends or the batch's partitions go to another worker."""
        task = self.reader.spawn(work)
        if self.abandoned:
            task.cancel()
        return task

    def release(self) -> None:
        """Drop the records, which makes room for the next batch."""
        self.records = []
        self.reader.release(self)


class TopicReader(ConsumerRebalanceListener):
    def __init__(
        self,
        topic: str,
        batch_posts: int,
        settings: Settings,
        outages: Outages,
        on_bug: Callable[[BaseException], None],
    ) -> None:
        self.topic = topic
        self.lag: dict[tuple[str, int], tuple[int, float]] = {}
        self.draining = asyncio.Event()
        """Set while finished work is urgent: in a rebalance, and when stopping."""
        self._batch_posts = batch_posts
        self._settings = settings
        self._outages = outages
        self._on_bug = on_bug
        self._stopping = False
        self._ledger: Ledger[TopicPartition] | None = None
        self._committed: dict[TopicPartition, int] = {}
        self._held: set[Batch] = set()
        self._room = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        metrics.OVERTAKEN.labels(topic)

    @property
    def joined(self) -> bool:
        return self._ledger is not None

    async def run(self, hand_over: Callable[[Batch], Awaitable[None]]) -> None:
        """After an error the client's positions cannot be trusted, so a new one takes over."""
        with Wait(self._outages, "kafka", f"reading {self.topic}") as wait:
            while True:
                self._kafka = self._new_client()
                try:
                    await self._kafka.start()
                    self._kafka.subscribe([self.topic], listener=self)
                    async with asyncio.TaskGroup() as loops:
                        loops.create_task(self._poll(hand_over, wait))
                        loops.create_task(self._commit_regularly())
                        loops.create_task(self._measure_lag())
                except* KafkaError as errors:
                    detail = describe(errors.exceptions[0])
                finally:
                    self._abandon()
                    await close(self._kafka.stop())
                    await close(self._kafka._client.close())
                await wait.pause(detail)

    async def drain(self, seconds: float) -> None:
        """Take no more batches, give those in hand `seconds` to finish, and commit."""
        self._stopping = True
        await self._hand_back(seconds)

    async def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        await self._hand_back(_REBALANCE_GRACE)

    async def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        if not self._stopping:
            self._ledger, self._committed = Ledger(), {}
            self.draining.clear()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def release(self, batch: Batch) -> None:
        self._held.discard(batch)
        self._room.set()

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._on_bug(error)

    def _new_client(self) -> AIOKafkaConsumer:
        kafka = self._settings.kafka
        return AIOKafkaConsumer(
            **client_options(kafka),
            group_id=group_of(self._settings),
            enable_auto_commit=False,
            # An automatic reset would hide that retention has deleted unread posts.
            auto_offset_reset="none",
            isolation_level="read_committed",
            session_timeout_ms=int(1000 * kafka.session_timeout),
            heartbeat_interval_ms=int(100 * kafka.session_timeout),
            rebalance_timeout_ms=30_000,
            max_poll_interval_ms=2**31 - 1,
            metadata_max_age_ms=30_000,
            max_partition_fetch_bytes=_FETCH_BYTES,
            fetch_max_bytes=4 * _FETCH_BYTES,
        )

    async def _poll(self, hand_over: Callable[[Batch], Awaitable[None]], wait: Wait) -> None:
        caught_up = 0.0
        while not self._stopping:
            if not await self._has_room():
                # The client leaves its group if its errors go unread. No partition is named "".
                await self._kafka.getmany(TopicPartition("", 0))
                continue
            batch, misplaced = await self._take()
            if batch:
                await hand_over(batch)
            if misplaced:
                await self._reposition(misplaced)
            elif self._ledger and time.monotonic() - caught_up > COMMIT_SECONDS:
                # Transaction markers and aborted records move a position without giving a record.
                self._ledger.add(self._positions()).done = True
                caught_up = time.monotonic()
                wait.end()

    async def _has_room(self) -> bool:
        limits = self._settings.worker
        if len(self._held) < limits.batches and (
            sum(batch.size for batch in self._held) < limits.buffer_bytes
        ):
            return True
        self._room.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self._room.wait()
        return False

    async def _take(self) -> tuple[Batch | None, KafkaError | None]:
        """Whatever has arrived, as soon as there is any.

        Nothing may suspend between receiving a record and entering it in the ledger.
        """
        records: list[ConsumerRecord] = []
        positions: dict[TopicPartition, int] = {}
        size, misplaced = 0, None
        with_room = self._settings.worker.buffer_bytes / self._settings.worker.batches
        try:
            while (room := self._batch_posts - len(records)) and size < with_room:
                fetched = await self._kafka.getmany(
                    timeout_ms=0 if records else 500, max_records=min(room, _STEP)
                )
                if not fetched:
                    break
                for partition, part in fetched.items():
                    records += part
                    positions[partition] = part[-1].offset + 1
                    size += sum([_size(record) for record in part])
        except (NoOffsetForPartitionError, OffsetOutOfRangeError) as error:
            misplaced = error
        if not records or not self._ledger:
            return None, misplaced
        batch = Batch(self, records, size, self._ledger.add(positions))
        self._held.add(batch)
        return batch, misplaced

    def _positions(self) -> dict[TopicPartition, int]:
        # The public `position` waits for an unplaced partition, which only `_poll` can place.
        assignment = self._kafka._subscription.subscription.assignment
        states = {partition: assignment.state_value(partition) for partition in assignment.tps}
        return {each: state.position for each, state in states.items() if state.has_valid_position}

    async def _reposition(self, error: KafkaError) -> None:
        if isinstance(error, NoOffsetForPartitionError):
            partition = error.args[0]
            if partition in self._kafka.assignment() and partition not in self._positions():
                latest = self._settings.kafka.start == "latest"
                seek = self._kafka.seek_to_end if latest else self._kafka.seek_to_beginning
                await seek(partition)
            return
        [(partition, offset)] = error.args[0].items()
        first = (await self._kafka.beginning_offsets([partition]))[partition]
        if self._positions().get(partition) != offset:
            return
        self._kafka.seek(partition, first)
        place = {"topic": self.topic, "partition": partition.partition, "offset": offset}
        if first > offset:
            metrics.OVERTAKEN.labels(self.topic).inc(first - offset)
            log.error("retention deleted unread posts", extra=place | {"count": first - offset})
        else:
            log.error("the partition has been truncated; reading it from its start", extra=place)

    async def _commit_regularly(self) -> None:
        while True:
            await asyncio.sleep(COMMIT_SECONDS)
            await self._commit()

    async def _commit(self) -> None:
        committed = self._committed
        finished = self._ledger.finished() if self._ledger else {}
        if offsets := {each: at for each, at in finished.items() if committed.get(each) != at}:
            # The group has moved on. Whoever has the partitions now repeats this work.
            with suppress(CommitFailedError, IllegalStateError):
                await self._kafka.commit(offsets)
                committed |= offsets

    async def _measure_lag(self) -> None:
        """Asks the broker, since a paused reader fetches nothing. That also shows it is there."""
        with Wait(self._outages, "kafka", f"reading {self.topic}") as wait:
            while True:
                if self._kafka._fetcher.error_future.done():
                    raise KafkaError("the client has stopped fetching")
                try:
                    async with asyncio.timeout(_ANSWER_SECONDS):
                        ends = await self._kafka.end_offsets(list(self._kafka.assignment()))
                except (TimeoutError, KafkaError):
                    await wait.pause("the broker does not answer")
                    continue
                wait.end()
                self.lag = self._lag(ends) if self._ledger else {}
                await asyncio.sleep(_LAG_SECONDS)

    def _lag(self, ends: dict[TopicPartition, int]) -> dict[tuple[str, int], tuple[int, float]]:
        held = [record for batch in self._held for record in batch.records]
        age = max(0, time.time() - min(r.timestamp for r in held) / 1000) if held else 0
        counts = Counter(record.partition for record in held)
        lag = {}
        for each, position in self._positions().items():
            posts = max(0, ends.get(each, 0) - position) + counts[each.partition]
            lag[self.topic, each.partition] = (posts, age if posts else 0)
        return lag

    async def _hand_back(self, seconds: float) -> None:
        self.draining.set()
        deadline = time.monotonic() + seconds
        while self._ledger and not self._ledger.settled() and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        with suppress(TimeoutError, KafkaError):
            await asyncio.wait_for(self._commit(), _LAST_COMMIT_SECONDS)
        self._abandon()

    def _abandon(self) -> None:
        """What is unfinished stays uncommitted, so the partitions' next owner reads it again."""
        self._ledger, self.lag = None, {}
        for batch in list(self._held):
            batch.abandoned = True
            batch.release()
        for task in self._tasks:
            task.cancel()


def _size(record: ConsumerRecord) -> int:
    size: int = record.serialized_value_size + record.serialized_key_size
    for name, value in record.headers:
        size += len(name) + len(value or b"")
    return size
