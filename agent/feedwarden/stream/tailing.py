"""Watching topics from outside any consumer group."""

import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from feedwarden.errors import SetupError
from feedwarden.settings import Settings
from feedwarden.settings.kafka import KafkaSettings
from feedwarden.stream.connection import admin_client, plain_consumer
from feedwarden.stream.topics import Topics

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def as_line(value: bytes | None) -> bytes:
    """JSON keeps its meaning, and nothing in a post can drive the terminal."""
    text = "null" if value is None else value.decode(errors="replace")
    escaped = _CONTROLS.sub(lambda c: " " if c[0] in "\t\r\n" else f"\\u{ord(c[0]):04x}", text)
    return escaped.encode() + b"\n"


async def full_name(settings: Settings, topic: str) -> str:
    """`alerts` stands for `<prefix>.alerts` where that exists."""
    prefixed = Topics(settings).posts if topic == "posts" else f"{settings.topics.prefix}.{topic}"
    async with admin_client(settings.kafka) as admin:
        existing = await admin.list_topics()
    named_in_full = topic in existing or topic.startswith(f"{settings.topics.prefix}.")
    return topic if named_in_full and prefixed not in existing else prefixed


async def partitions_of(settings: KafkaSettings, topics: Sequence[str]) -> list[TopicPartition]:
    """Raises `SetupError` for a topic that does not exist."""
    async with admin_client(settings) as admin:
        known = {each["topic"]: each["partitions"] for each in await admin.describe_topics()}
    for topic in topics:
        if topic not in known:
            raise SetupError(f"Kafka has no topic {topic}. `feedwarden run` creates its topics")
    return [TopicPartition(topic, each["partition"]) for topic in topics for each in known[topic]]


@asynccontextmanager
async def tail(
    settings: KafkaSettings, topics: Sequence[str], *, last: int | None = None, follow: bool = True
) -> AsyncIterator[AsyncIterator[list[ConsumerRecord]]]:
    """Batches of records: all, or from the `last` few of each partition. Raises `Outage`.

    The starting point is fixed on entry. Without `follow`, so is the end.
    """
    partitions = await partitions_of(settings, topics)
    async with plain_consumer(settings, auto_offset_reset="earliest") as consumer:
        consumer.assign(partitions)
        ends = await consumer.end_offsets(partitions)
        for partition, first in (await consumer.beginning_offsets(partitions)).items():
            consumer.seek(partition, first if last is None else max(first, ends[partition] - last))
        yield _following(consumer) if follow else read_until(consumer, ends)


async def read_until(
    consumer: AIOKafkaConsumer, ends: Mapping[TopicPartition, int]
) -> AsyncIterator[list[ConsumerRecord]]:
    while unread := [each for each, end in ends.items() if await consumer.position(each) < end]:
        consumer.pause(*(set(ends) - set(unread)))
        for partition, records in (await consumer.getmany(*unread, timeout_ms=500)).items():
            if within := [record for record in records if record.offset < ends[partition]]:
                yield within


async def _following(consumer: AIOKafkaConsumer) -> AsyncIterator[list[ConsumerRecord]]:
    while True:
        fetched = await consumer.getmany(timeout_ms=1000)
        if records := [record for part in fetched.values() for record in part]:
            yield records
