"""How far behind a reader is."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence

from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from feedwarden.stream.batches import Hand
from feedwarden.stream.member import Member
from feedwarden.stream.outages import Wait

Lag = dict[tuple[str, int], tuple[int, float]]
"""By topic and partition: the unfinished posts, and the age of the oldest in seconds."""
_EVERY_SECONDS = 2
_ANSWER_SECONDS = 10


async def measure_lag(member: Member, hand: Hand, wait: Wait) -> AsyncIterator[Lag]:
    """Asks the broker, since a paused reader fetches nothing. That also shows it is there."""
    while True:
        member.check_fetching()
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                ends = await member.end_offsets(list(member.assignment()))
        except (TimeoutError, KafkaError):
            await wait.pause("the broker does not answer")
            continue
        wait.end()
        yield _lag(ends, member.positions(), hand.records())
        await asyncio.sleep(_EVERY_SECONDS)


def _lag(
    ends: Mapping[TopicPartition, int],
    positions: Mapping[TopicPartition, int],
    held: Sequence[ConsumerRecord],
) -> Lag:
    age = max(0, time.time() - min(record.timestamp for record in held) / 1000) if held else 0
    counts = Counter(record.partition for record in held)
    lag = {}
    for each, position in positions.items():
        posts = max(0, ends.get(each, 0) - position) + counts[each.partition]
        lag[each.topic, each.partition] = (posts, age if posts else 0)
    return lag
