"""Open a file, a folder or standard input, and stream its rows in whichever format it has."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from feedwarden.errors import BadPost, SetupError
from feedwarden.inputs.images import folder_rows, is_image
from feedwarden.inputs.json_array import json_elements
from feedwarden.inputs.rows import Row, Unmapped, json_lines, text_lines
from feedwarden.inputs.tables import HEADER_LINES, is_table, table_rows
from feedwarden.settings.input import Format, InputSettings

STDIN = "-"
_BUFFER = 2**16
_GZIP = b"\x1f\x8b"
_FOREIGN = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"%PDF-", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ")
_JSON_DOCUMENT = re.compile(r'\s*(?:\[\s*\{|\[\s*\]\s*$|\[\s*$|\{[ \t]*[\r\n]+\s+")')
_JSON_LINE = re.compile(r'\s*\{\s*"')


def read_rows(
    source: Path, settings: InputSettings, known: set[str], content: set[str]
) -> Iterator[Row]:
    """`known` and `content` are as for `table_rows`. Raises `SetupError` before the first row."""
    piped = str(source) == STDIN
    try:
        if not piped and source.is_dir():
            yield from folder_rows(source)
            return
        with ExitStack() as stack:
            if piped:
                file = stack.enter_context(open(sys.stdin.fileno(), "rb", _BUFFER, closefd=False))
            else:
                file = stack.enter_context(source.open("rb", _BUFFER))
            assert isinstance(file, io.BufferedReader)
            if not piped and is_image(file.peek()):
                yield 1, None, Unmapped(id=source.name, kind="image", image=source.name)
                return
            if file.peek().startswith(_GZIP):
                file = io.BufferedReader(_Gunzipped(file), _BUFFER)
            yield from _until_damaged(_rows(file, source, settings, known, content))
    except (OSError, EOFError, zlib.error, UnicodeError, SetupError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SetupError(f"cannot read {'standard input' if piped else source}: {cause}") from None


class _Gunzipped(io.RawIOBase):
    """Short reads, so that a damaged archive yields all that comes before the damage."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._archive = gzip.GzipFile(fileobj=file)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        return self._archive.readinto1(buffer)


def _until_damaged(rows: Iterator[Row]) -> Iterator[Row]:
    row = None
    try:
        for row in rows:
            yield row
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        if row is None:
            raise
        detail = f"the file is damaged or cut short from here on ({type(error).__name__})"
        yield row[0] + 1, "", BadPost("malformed", detail)


def _rows(
    file: "io.BufferedReader[Any]",
    name: Path,
    settings: InputSettings,
    known: set[str],
    content: set[str],
) -> Iterator[Row]:
    # One read's worth, so that a slow pipe is not waited for.
    start = file.peek()
    encoding = settings.encoding
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif start.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    head = start.decode(encoding, "replace")
    if start.startswith(_FOREIGN) or is_image(start) or head.count("\0") > len(head) / 4:
        raise SetupError("it is not text. Save it as CSV or JSON Lines, in UTF-8")
    # Undecodable bytes are carried along, so that they fail their own row only.
    text = io.TextIOWrapper(file, encoding, "surrogateescape", newline="")
    match settings.format or _format(name, head, known, content):
        case "jsonl":
            yield from json_lines(text)
        case "json":
            yield from json_elements(text)
        case "csv":
            yield from table_rows(text, known, content)
        case "text":
            yield from text_lines(text)


def _format(name: Path, head: str, known: set[str], content: set[str]) -> Format:
    suffix = Path(name.name.lower().removesuffix(".gz")).suffix
    if suffix in (".csv", ".tsv", ".tab"):
        return "csv"
    if _JSON_DOCUMENT.match(head):
        return "json"
    if suffix in (".jsonl", ".ndjson"):
        return "jsonl"
    top = head.lstrip().splitlines()[:HEADER_LINES]
    if suffix == ".json":
        return "jsonl" if top and _JSON_LINE.match(top[0]) else "json"
    if any(map(_JSON_LINE.match, top[:1] if suffix == ".txt" else top)):
        return "jsonl"
    return "csv" if is_table(top, known, content) else "text"
