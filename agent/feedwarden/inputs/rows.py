"""What every format is read into, and the formats that have one record on each line."""

from collections.abc import Iterator
from typing import TextIO

import msgspec

from feedwarden.errors import BadPost, Cause
from feedwarden.events.post import MAX_POST_BYTES
from feedwarden.inputs.mapping import decode_record
from feedwarden.inputs.paths import Record

Row = tuple[int, str | None, Record | BadPost]
"""Its first line, its JSON or unreadable text (None where the record says it all), its record."""

KEPT_OF_OVERSIZED = 2**16


class Unmapped(Record):
    """A record made here, for a line of text or an image file, which no feed's mapping fits."""


class BadRow(msgspec.Struct, frozen=True):
    """A row that is not a post. `raw` is what to produce to have it dead-lettered."""

    line: int
    post_id: str | None
    cause: Cause
    detail: str
    raw: bytes

    @property
    def size(self) -> int:
        return len(self.raw)

    def __str__(self) -> str:
        # In a folder of images, only the id says which file it is.
        named = f" (post {self.post_id!r})" if self.post_id and not self.post_id.isdigit() else ""
        return f"line {self.line}{named}: {self.cause}: {self.detail}"


def oversized(line: int, start: str) -> Row:
    fault = BadPost("too_large", f"the row is over the limit of {MAX_POST_BYTES} bytes")
    return line, start[:KEPT_OF_OVERSIZED], fault


def bounded_lines(text: TextIO) -> Iterator[str]:
    """Lines with their ends. One past the limit is cut just after it, so memory stays bounded."""
    while line := text.readline(MAX_POST_BYTES + 1):
        rest = line if len(line) > MAX_POST_BYTES else ""
        while rest and rest[-1] not in "\r\n":
            rest = text.readline(KEPT_OF_OVERSIZED)
        yield line


def json_row(line: int, raw: str) -> Row:
    if len(raw) > MAX_POST_BYTES:
        return oversized(line, raw)
    try:
        return line, raw, decode_record(raw)
    except BadPost as fault:
        return line, raw, fault


def json_lines(text: TextIO) -> Iterator[Row]:
    for number, line in enumerate(bounded_lines(text), 1):
        # Files joined with `cat` keep their byte-order marks.
        if raw := line.strip().lstrip("\ufeff"):
            yield json_row(number, raw)


def text_lines(text: TextIO) -> Iterator[Row]:
    for number, line in enumerate(bounded_lines(text), 1):
        if len(line) > MAX_POST_BYTES:
            yield oversized(number, line)
        elif post := line.strip():
            yield number, None, Unmapped(text=post)
