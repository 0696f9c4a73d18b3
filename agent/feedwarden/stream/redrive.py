"""Retrying dead letters."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import msgspec
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError
from msgspec.structs import replace

from feedwarden.errors import BadPost, Cause
from feedwarden.events.dead_letter import DeadLetter, Source
from feedwarden.events.post import Kind, read_post
from feedwarden.inputs.mapping import post_reader
from feedwarden.settings import Settings
from feedwarden.stream.connection import admin_client, plain_consumer
from feedwarden.stream.producer import Producer, Record
from feedwarden.stream.records import keyed, post_record, too_large_for
from feedwarden.stream.tailing import partitions_of, read_until
from feedwarden.stream.topics import KAFKA_DEFAULT_BYTES, Topics

_decode = msgspec.json.Decoder(DeadLetter).decode


@dataclass
class Tally:
    sent: Counter[Cause] = field(default_factory=Counter)
    """By the cause that they had."""
    refused: Counter[Cause] = field(default_factory=Counter)
    """Still not valid posts, by their cause now. Each has a new dead letter, for the next run."""
    gone: list[DeadLetter] = field(default_factory=list)
    """Too large to have been copied, and no longer at their source."""
    passed_over: int = 0
    """Tombstones, records that `input.skip` names, and records that are not dead letters."""


async def redrive(
    settings: Settings, cause: Cause | None = None, *, again: bool = False, dry_run: bool = False
) -> Tally:
    """Send each dead letter not yet retried to its kind's topic. Raises `Outage`.

    Progress is kept in a consumer group, one for each `cause`. `again` disregards it.
    """
    kafka, topics = settings.kafka, Topics(settings)
    partitions = await partitions_of(kafka, [topics.dead_letters])
    async with admin_client(kafka) as admin:
        existing = {
            each["topic"]: len(each["partitions"]) for each in await admin.describe_topics()
        }
    group = ".".join(filter(None, (kafka.group, "redrive", cause)))
    async with (
        plain_consumer(kafka, group_id=group, auto_offset_reset="earliest") as letters,
        plain_consumer(kafka, auto_offset_reset="none", fetch_max_wait_ms=10) as sources,
        Producer(kafka) as producer,
    ):
        run = _Run(settings, sources, existing, None if dry_run else producer)
        letters.assign(partitions)
        if again:
            await letters.seek_to_beginning()
        async for records in read_until(letters, await letters.end_offsets(partitions)):
            for record in records:
                await run.retry(record, cause)
            await run.flush()
            if not dry_run:
                last = records[-1]
                await letters.commit({TopicPartition(last.topic, last.partition): last.offset + 1})
    return run.tally


class _Run:
    def __init__(
        self,
        settings: Settings,
        sources: AIOKafkaConsumer,
        partition_counts: dict[str, int],
        producer: Producer | None,
    ) -> None:
        self.tally = Tally()
        self._topics = Topics(settings)
        self._kinds: dict[str, Kind] = {t: kind for kind, t in self._topics.by_kind.items()}
        self._read_mixed = post_reader(settings.input)
        self._sources = sources
        self._partition_counts = partition_counts
        self._producer = producer
        self._records: defaultdict[str, list[Record]] = defaultdict(list)

    async def retry(self, record: ConsumerRecord, cause: Cause | None) -> None:
        try:
            letter = _decode(record.value or b"")
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            self.tally.passed_over += 1
            return
        if cause and letter.cause != cause:
            return
        value = letter.value
        if value is None and letter.size and letter.source:
            value = await self._original(letter.source, letter.size)
            if value is None:
                self.tally.gone.append(letter)
                return
        # Never back to the mixed topic: it may be the platform's own, with other readers.
        kind = self._kinds.get(letter.source.topic) if letter.source else None
        try:
            post = None if value is None else (read_post if kind else self._read_mixed)(value, kind)
        except BadPost as fault:
            self._refuse(letter, fault)
            return
        if post is None:
            self.tally.passed_over += 1
            return
        topic, copy = self._topics.by_kind[post.kind], post_record(post)
        if len(copy[1]) <= KAFKA_DEFAULT_BYTES:
            self._records[topic].append(copy)
        elif self._producer and not await self._producer.write_if_it_fits(topic, copy):
            self._refuse(letter, too_large_for(topic))
            return
        self.tally.sent[letter.cause] += 1
        if letter.value is None:
            await self.flush()

    async def flush(self) -> None:
        if self._producer:
            await self._producer.write(self._records)
        self._records.clear()

    def _refuse(self, letter: DeadLetter, fault: BadPost) -> None:
        self.tally.refused[fault.cause] += 1
        renewed = replace(letter, cause=fault.cause, detail=fault.detail)
        self._records[self._topics.dead_letters].append(keyed(letter.post_id, renewed))

    async def _original(self, source: Source, size: int) -> bytes | None:
        partition, consumer = TopicPartition(source.topic, source.partition), self._sources
        if source.partition >= self._partition_counts.get(source.topic, 0):
            return None
        consumer.assign([partition])
        consumer.seek(partition, source.offset)
        end = min(source.offset + 1, (await consumer.end_offsets([partition]))[partition])
        try:
            async for [record] in read_until(consumer, {partition: end}):
                # A topic that was deleted and made again has other records at its offsets.
                return record.value if len(record.value or b"") == size else None
        except OffsetOutOfRangeError:
            return None
        return None
