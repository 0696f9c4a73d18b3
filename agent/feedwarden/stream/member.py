"""The client of one member of the consumer group: where it is, and what has arrived.

This file holds every use of the internals of aiokafka's consumer.
"""

import asyncio
import logging
from dataclasses import dataclass, field

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError, NoOffsetForPartitionError, OffsetOutOfRangeError

from feedwarden.monitoring import metrics
from feedwarden.settings import Settings
from feedwarden.stream.connection import client_options, close

_FETCH_BYTES = 2**20
_A_DAY = 86_400
# Records are unpacked a few at a time, since a compressed fetch can hold any number of bytes.
_STEP = 8
log = logging.getLogger(__name__)


def group_of(settings: Settings) -> str:
    group, shadow = settings.kafka.group, settings.worker.shadow
    return f"{group}.shadow.{shadow}" if shadow else group


@dataclass
class Arrivals:
    records: list[ConsumerRecord] = field(default_factory=list)
    size: int = 0
    positions: dict[TopicPartition, int] = field(default_factory=dict)
    """The offset that follows the records, in each of their partitions."""
    exhausted: bool = False
    """There was room for more."""
    misplaced: KafkaError | None = None
    """A partition cannot be read until this is passed to `reposition`."""


class Member(AIOKafkaConsumer):
    """A partition with no committed offset is read from `since`, a Unix time, or else whole."""

    def __init__(self, settings: Settings, since: float | None) -> None:
        kafka = settings.kafka
        super().__init__(
            **client_options(kafka),
            group_id=group_of(settings),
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
        self._since = since

    async def join(self, topic: str, listener: ConsumerRebalanceListener) -> None:
        await self.start()
        # While a fetch lies unread, the client would go on to hold one for every other partition.
        self._fetcher._prefetch_backoff = _A_DAY
        self.subscribe([topic], listener=listener)

    async def leave(self) -> None:
        await close(self.stop())
        await close(self._client.close())

    async def take(self, most: int, most_size: float) -> Arrivals:
        """Whatever has arrived, as soon as there is any. It never suspends once it has a record."""
        taken = Arrivals()
        try:
            while (room := most - len(taken.records)) and taken.size < most_size:
                fetched = await self.getmany(
                    timeout_ms=0 if taken.records else 500, max_records=min(room, _STEP)
                )
                if not fetched:
                    taken.exhausted = True
                    break
                for partition, part in fetched.items():
                    taken.records += part
                    taken.positions[partition] = part[-1].offset + 1
                    taken.size += _size(part)
        except (NoOffsetForPartitionError, OffsetOutOfRangeError) as error:
            taken.misplaced = error
        return taken

    async def linger(self, seconds: float) -> None:
        """Fetch nothing for a while. Left alone, the client would fetch the next post by itself."""
        self.pause(*self.assignment())
        await asyncio.sleep(seconds)
        self.resume(*self.assignment())

    async def stay(self) -> None:
        """Take nothing. The client leaves its group if its errors go unread."""
        await self.getmany(TopicPartition("no such topic", 0))

    def check_fetching(self) -> None:
        """After an unexpected error, the client would return no records and no error for ever."""
        if self._fetcher.error_future.done():
            raise KafkaError("the client has stopped fetching")

    def positions(self) -> dict[TopicPartition, int]:
        """Leaves out a partition that awaits `reposition`, on which `position` would block."""
        assignment = self._subscription.subscription.assignment
        if assignment is None:
            return {}
        states = {partition: assignment.state_value(partition) for partition in assignment.tps}
        return {each: state.position for each, state in states.items() if state.has_valid_position}

    async def reposition(self, error: KafkaError) -> None:
        if isinstance(error, NoOffsetForPartitionError):
            await self._place(error.args[0])
        else:
            [(partition, offset)] = error.args[0].items()
            await self._skip_deleted(partition, offset)

    async def _place(self, partition: TopicPartition) -> None:
        assignment = self._subscription.subscription.assignment
        if self._since is None:
            start = (await self.beginning_offsets([partition]))[partition]
        else:
            end = (await self.end_offsets([partition]))[partition]
            found = (await self.offsets_for_times({partition: int(1000 * self._since)}))[partition]
            start = found.offset if found else end
        # After a rebalance, another member may have committed an offset meanwhile.
        if assignment.active and partition in assignment.tps - self.positions().keys():
            self.seek(partition, start)

    async def _skip_deleted(self, partition: TopicPartition, offset: int) -> None:
        first = (await self.beginning_offsets([partition]))[partition]
        if self.positions().get(partition) != offset:
            return
        self.seek(partition, first)
        place = {"topic": partition.topic, "partition": partition.partition, "offset": offset}
        if first > offset:
            metrics.OVERTAKEN.labels(partition.topic).inc(first - offset)
            log.error("retention deleted unread posts", extra=place | {"count": first - offset})
        else:
            log.error("the partition has been truncated; reading it from its start", extra=place)


def _size(records: list[ConsumerRecord]) -> int:
    size = 0
    for record in records:
        size += record.serialized_value_size + record.serialized_key_size
        for name, value in record.headers:
            size += len(name) + len(value or b"")
    return size
