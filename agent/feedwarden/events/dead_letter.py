"""The record of a post that could not be assessed."""

from typing import Literal

import msgspec

from feedwarden.errors import Cause


class Source(msgspec.Struct, frozen=True):
    """Where in Kafka the record was read."""

    topic: str
    partition: int
    offset: int


class DeadLetter(msgspec.Struct, frozen=True, kw_only=True):
    """A refused record with its cause.

    `value` is the record in base64, unless it is too large to copy: then it is read from `source`.
    `size` is its length in bytes, and null for a tombstone.
    """

    version: Literal[1] = 1
    post_id: str | None
    cause: Cause
    detail: str
    source: Source | None = None
    value: bytes | None = None
    size: int | None = None
