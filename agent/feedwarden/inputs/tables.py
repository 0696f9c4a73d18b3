"""CSV and TSV as spreadsheets save them."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple, TextIO

from feedwarden.errors import BadPost, SetupError
from feedwarden.events.post import MAX_POST_BYTES
from feedwarden.inputs.paths import folded
from feedwarden.inputs.rows import Row, bounded_lines, oversized

HEADER_LINES = 30
"""How far down a header is looked for."""
_SEPARATORS = ",;\t|"
# A table of one column has no separator, and spreadsheets leave other locales' ones unquoted.
_NO_SEPARATOR = "\x1f"
_LONGEST_HEADER = 2**16
_TITLE_LINES = 3


class Header(NamedTuple):
    position: int
    separator: str
    names: list[str]
    known: list[str]
    """The names that mean something here, folded."""

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))


def is_table(lines: list[str], known: set[str], content: set[str]) -> bool:
    """For a file whose name does not say. A table is one even if it lacks a column of content."""
    header = _find_header(lines, known, content)
    if header is None:
        return False
    has_content = bool(content & set(header.known))
    if header.separator == _NO_SEPARATOR:
        return has_content and header.position == 0
    if len(set(header.known)) > 1 and header.position == 0:
        return True
    return _lines_up(header, lines) and (has_content or "id" in header.known)


def table_rows(text: TextIO, known: set[str], content: set[str]) -> Iterator[Row]:
    """`known` are the folded column names that are read. One of `content` must be there."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_POST_BYTES))
    lines = bounded_lines(text)
    top = list(islice(lines, HEADER_LINES))
    if not any(line.strip() for line in top):
        top = list(islice((line for line in lines if line.strip()), 1))
        if not top:
            return
    header = _find_header(top, known, content)
    if header is None or not content & set(header.known) or _may_be_a_post(header, top):
        raise SetupError(
            f"no header names a column {' or '.join(f'`{name}`' for name in sorted(content))}. "
            "Name yours with FEEDWARDEN_INPUT_TEXT, "
            "or set FEEDWARDEN_INPUT_FORMAT=text if each line is a post"
        )
    for name in header.known:
        if header.known.count(name) > 1:
            raise SetupError(f"line {header.position + 1}: two columns are named `{name}`")
    body = enumerate(chain(top[header.position + 1 :], lines), header.position + 2)
    yield from _records(body, header, content)


def _find_header(lines: list[str], known: set[str], content: set[str]) -> Header | None:
    """The first line to name a column of content, unless a later one heads a wider table."""

    def outranks(later: Header, first: Header) -> bool:
        has_content = [bool(content & set(each.known)) for each in (later, first)]
        if has_content[0] != has_content[1]:
            return has_content[0]
        names_more = len(set(later.known)) > len(set(first.known))
        return names_more and later.width > first.width and _lines_up(later, lines)

    best = None
    for position, line in enumerate(lines):
        for separator in _SEPARATORS:
            cells = csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True)
            names = [cell.strip() for cell in next(cells, [])]
            if found := [name for name in map(folded, names) if name in known]:
                used = separator if len(names) > 1 else _NO_SEPARATOR
                header = Header(position, used, names, found)
                best = header if best is None or outranks(header, best) else best
    return best


def _lines_up(header: Header, lines: list[str]) -> bool:
    """Whether one of the first rows below the header is as wide as it."""
    below = [line for line in lines[header.position + 1 :] if line.strip()]
    rows = islice(csv.reader(below, delimiter=header.separator, skipinitialspace=True), 3)
    return any(len(row) == len(header.names) for row in rows)


def _may_be_a_post(header: Header, top: list[str]) -> bool:
    """A lone `text` or `image`, below more rows as full as its own than a title has, is data."""
    above = (line.split(header.separator) for line in top[: header.position])
    full = sum(sum(bool(cell.strip('" \r\n')) for cell in row) >= header.width for row in above)
    return len(header.known) == 1 and full > _TITLE_LINES


def _records(body: Iterator[tuple[int, str]], header: Header, content: set[str]) -> Iterator[Row]:
    width = len(header.names)
    kept_empty = {name for name in header.names if folded(name) in content}
    for line, raw, cells in _split(body, header):
        if len(raw) > MAX_POST_BYTES:
            yield oversized(line, raw)
        elif isinstance(cells, BadPost):
            yield line, raw, cells
        elif any(cells[width:]):
            detail = f"{len(cells)} cells under {width} columns; quote text that has a separator"
            yield line, raw, BadPost("malformed", detail)
        elif any(cells) and cells != header.names:
            pairs = zip(header.names, cells, strict=False)
            yield line, None, {name: cell for name, cell in pairs if cell or name in kept_empty}


def _split(
    body: Iterator[tuple[int, str]], header: Header
) -> Iterator[tuple[int, str, list[str] | BadPost]]:
    """A stray quote swallows the lines after it, so those are given back and read again."""
    taken: list[tuple[int, str]] = []
    given_back: deque[tuple[int, str]] = deque()
    reread_to = 0

    def feed() -> Iterator[str]:
        size = 0
        while each := given_back.popleft() if given_back else next(body, None):
            size = len(each[1]) + (size if taken else 0)
            taken.append(each)
            yield each[1]
            if taken and size > MAX_POST_BYTES:
                return

    while True:
        try:
            rows = csv.reader(
                feed(), delimiter=header.separator, skipinitialspace=True, strict=True
            )
            for cells in rows:
                yield taken[0][0], "".join(line for _, line in taken), [*map(str.strip, cells)]
                taken.clear()
            return
        except csv.Error:
            (number, raw), last = taken[0], taken[-1][0]
            cells = [cell.strip() for cell in raw.split(header.separator)]
            # No line is read more than twice, which keeps the time linear.
            if number > reread_to or number == last:
                given_back.extendleft(reversed(taken[1:]))
                reread_to, detail = max(last, reread_to), "a quote is out of place"
            else:
                raw, cells = "".join(line for _, line in taken), []
                detail = f"a quote is out of place; lines up to {last} were not read"
            taken.clear()
            # Database dumps write TSV with no quoting at all.
            literal = header.separator == "\t" and len(cells) == len(header.names)
            yield number, raw, cells if literal else BadPost("malformed", detail)
