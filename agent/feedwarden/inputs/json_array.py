"""Stream the objects of a JSON array, or of a file of indented objects.

Elements are cut out by their brackets and parsed one by one, so a faulty one costs only itself.
"""

import re
from collections.abc import Iterator
from typing import TextIO

from feedwarden.errors import BadPost
from feedwarden.events.post import MAX_POST_BYTES
from feedwarden.inputs.rows import KEPT_OF_OVERSIZED, Row, json_row

_CHUNK = 2**16
_STRING = r'"(?:[^"\\\r\n]++|\\.)*+"'
_BETWEEN = re.compile(r"[\s,]*+")
_TO_BRACKET = re.compile(rf'(?:[^][{{}}"]++|{_STRING}|"[^\r\n]*+[\r\n])*+')
_SCALAR = re.compile(rf'{_STRING}|"[^\r\n]*+|.[^][{{,\r\n]*+')


def json_elements(text: TextIO) -> Iterator[Row]:
    buffer, position, line, in_array, exhausted = "", 0, 1, False, False
    while True:
        start = _end(_BETWEEN, buffer, position)
        line += buffer.count("\n", position, start)
        if buffer.startswith("]" if in_array else "[", start):
            position, in_array = start + 1, not in_array
            continue
        end = _element_end(buffer, start)
        if end is not None:
            yield json_row(line, buffer[start:end])
            line += buffer.count("\n", start, end)
            position = end
        elif exhausted or len(buffer) - start > MAX_POST_BYTES:
            if in_array or start < len(buffer):
                yield line, buffer[start : start + KEPT_OF_OVERSIZED], _unclosed(exhausted)
            return
        else:
            # Doubling keeps the rescans of a large element linear in total.
            more = text.read(max(_CHUNK, len(buffer) - start))
            buffer, position, exhausted = buffer[start:] + more, 0, not more


def _unclosed(exhausted: bool) -> BadPost:
    if exhausted:
        return BadPost("malformed", "the JSON is cut short, or a bracket from here on never closes")
    detail = f"no end within {MAX_POST_BYTES} bytes, so the rest of the file was not read"
    return BadPost("too_large", detail)


def _element_end(buffer: str, start: int) -> int | None:
    """None if the element may go on past the buffer."""
    if start == len(buffer):
        return None
    if buffer[start] not in "{[":
        end = _end(_SCALAR, buffer, start)
        return end if end < len(buffer) else None
    depth, position = 0, start
    while position < len(buffer) and buffer[position] != '"':
        depth += 1 if buffer[position] in "{[" else -1
        if depth == 0:
            return position + 1
        position = _end(_TO_BRACKET, buffer, position + 1)
    return None


def _end(pattern: re.Pattern[str], buffer: str, position: int) -> int:
    match = pattern.match(buffer, position)
    return match.end() if match else position
