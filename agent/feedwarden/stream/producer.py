"""Writing records to Kafka, a batch per partition, and knowing that they arrived."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError
from aiokafka.producer.message_accumulator import BatchBuilder
from murmurhash2 import murmurhash2

from feedwarden.errors import Outage
from feedwarden.settings.kafka import KafkaSettings
from feedwarden.stream.connection import client_options, close, describe
from feedwarden.stream.outages import Outages, Wait
from feedwarden.stream.topics import KAFKA_DEFAULT_BYTES

Record = tuple[bytes | None, bytes, list[tuple[str, bytes]]]
"""Key, value and headers."""
Records = Mapping[str, Sequence[Record]]
"""By topic."""
_Refusals = list[tuple[str, Sequence[Record], KafkaError]]
_KAFKA_SEED = 0x9747B28C


class Producer:
    """Not idempotent: after one refused batch, aiokafka's sequence numbers never recover."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._kafka = AIOKafkaProducer(
            **client_options(settings),
            acks="all",
            compression_type=settings.compression,
            max_batch_size=KAFKA_DEFAULT_BYTES // 4,
            request_timeout_ms=15_000,
        )

    async def __aenter__(self) -> Self:
        try:
            await self._kafka.start()
        except BaseException as error:
            await self.__aexit__()
            if isinstance(error, KafkaError):
                raise Outage(describe(error)) from error
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await close(self._kafka.stop())
        await close(self._kafka.client.close())

    async def deliver(self, records: Records, outages: Outages) -> None:
        """Return only when every in-sync replica has every record, however long that takes."""
        with Wait(outages, "kafka", "writing") as wait:
            while refusals := await self._attempt(records):
                await wait.pause(_explained(refusals))
                records = _by_topic(refusals)

    async def write(self, records: Records) -> None:
        """Raises `Outage` unless Kafka confirms every record."""
        if refusals := await self._attempt(records):
            raise Outage(_explained(refusals))

    async def write_if_it_fits(self, topic: str, record: Record) -> bool:
        """Like `write`, but false if the record is above the topic's size limit."""
        refusals = await self._attempt({topic: [record]})
        if refusals and not isinstance(refusals[0][2], MessageSizeTooLargeError):
            raise Outage(_explained(refusals))
        return not refusals

    async def _attempt(self, records: Records) -> _Refusals:
        """Send once, and give back what Kafka has not confirmed."""
        refusals: _Refusals = []
        sent: list[tuple[str, Sequence[Record], asyncio.Future[object]]] = []
        for topic, all_records in records.items():
            if not all_records:
                continue
            try:
                count = len(await self._kafka.partitions_for(topic))
                for partition, members in _by_partition(all_records, count).items():
                    for batch, packed in self._batches(members):
                        receipt = await self._kafka.send_batch(batch, topic, partition=partition)
                        sent.append((topic, packed, receipt))
            except KafkaError as error:
                refusals.append((topic, all_records, error))
        unsent = {topic for topic, _, _ in refusals}
        for topic, confirmable, receipt in sent:
            try:
                await receipt
            except KafkaError as error:
                if topic not in unsent:
                    refusals.append((topic, confirmable, error))
        return refusals

    def _batches(self, records: list[Record]) -> Iterator[tuple[BatchBuilder, list[Record]]]:
        batch, first, now = self._kafka.create_batch(), 0, int(1000 * time.time())
        for index, (key, value, headers) in enumerate(records):
            # An empty batch takes a record of any size.
            while batch.append(key=key, value=value, headers=headers, timestamp=now) is None:
                yield batch, records[first:index]
                batch, first = self._kafka.create_batch(), index
        yield batch, records[first:]


def _by_partition(records: Sequence[Record], count: int) -> dict[int, list[Record]]:
    """As Kafka's Java client places keys, so that consumers can join on them."""
    partitions: defaultdict[int, list[Record]] = defaultdict(list)
    for record in records:
        key = record[0]
        hashed = random.getrandbits(31) if key is None else murmurhash2(key, _KAFKA_SEED)
        partitions[(hashed & 0x7FFFFFFF) % count].append(record)
    return partitions


def _by_topic(refusals: _Refusals) -> Records:
    records: defaultdict[str, list[Record]] = defaultdict(list)
    for topic, refused, _ in refusals:
        records[topic] += refused
    return records


def _explained(refusals: _Refusals) -> str:
    topic, _, error = refusals[0]
    return f"Kafka did not take records for {topic}: {describe(error)}"
