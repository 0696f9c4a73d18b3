"""Posts, decisions and dead letters as Kafka records, keyed by the post's id."""

import time
from functools import lru_cache

import msgspec
from aiokafka import ConsumerRecord

from feedwarden.errors import BadPost
from feedwarden.events.dead_letter import DeadLetter, Source
from feedwarden.events.post import Post, post_id_of
from feedwarden.stream.producer import Record

MAX_COPIED_BYTES = 512 * 2**10
"""In base64 this still fits a topic with Kafka's default limit."""
# A header, since an old timestamp would let retention delete a forwarded post at once.
_ARRIVAL = "feedwarden-arrival"
_MAX_DETAIL_CHARS = 500
_encode = msgspec.json.Encoder().encode


def keyed(post_id: str | None, event: msgspec.Struct) -> Record:
    return None if post_id is None else post_id.encode(), _encode(event), []


def post_record(post: Post, source: ConsumerRecord | None = None) -> Record:
    """`source` is the record that it is forwarded from."""
    # A post's encoding leaves out an empty text, and a reader requires one.
    value = _encode(post if post.text else msgspec.structs.asdict(post))
    arrived = source.timestamp if source else int(1000 * time.time())
    return post.id.encode(), value, _headers(arrived)


def is_ours(record: ConsumerRecord) -> bool:
    """Whether `post_record` wrote it. Mapping it again would, say, read its text as HTML twice."""
    return bool(record.headers and record.headers[0][0] == _ARRIVAL)


def arrival(record: ConsumerRecord) -> float:
    """When the post first reached Kafka, in Unix seconds."""
    stamped = _stamped(record.headers[0]) if record.headers else None
    return record.timestamp / 1000 if stamped is None else stamped


# Neighbouring records mostly arrived in the same millisecond.
@lru_cache(maxsize=1)
def _headers(arrived: int) -> list[tuple[str, bytes]]:
    return [(_ARRIVAL, b"%d" % arrived)]


@lru_cache(maxsize=1)
def _stamped(header: tuple[str, bytes | None]) -> float | None:
    name, stamp = header
    if name == _ARRIVAL and stamp and len(stamp) < 20 and stamp.isdigit():
        return int(stamp) / 1000
    return None


def dead_letter(record: ConsumerRecord, fault: BadPost, post: Post | None = None) -> DeadLetter:
    value = record.value
    return DeadLetter(
        post_id=post.id if post else post_id_of(value),
        cause=fault.cause,
        detail=fault.detail[:_MAX_DETAIL_CHARS],
        source=Source(record.topic, record.partition, record.offset),
        value=value if value is None or len(value) <= MAX_COPIED_BYTES else None,
        size=None if value is None else len(value),
    )


def too_large_for(topic: str) -> BadPost:
    return BadPost("too_large", f"the post is above `max.message.bytes` of {topic}")
