"""The one reader behind `score`, `send`, `demo`, `train` and `evaluate`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from feedwarden.errors import BadPost
from feedwarden.events.post import KINDS, MAX_NAME_CHARS, Kind, Post, as_post
from feedwarden.inputs.formats import read_rows
from feedwarden.inputs.images import inline_image
from feedwarden.inputs.labels import LABEL_COLUMNS, labels_of
from feedwarden.inputs.mapping import FieldMapping
from feedwarden.inputs.paths import Record, folded, lookup
from feedwarden.inputs.rows import BadRow, Unmapped
from feedwarden.settings.input import InputSettings

__all__ = ["BadRow", "LabelledPost", "read_labelled", "read_posts", "read_with_lines"]

_UNDECODED = re.compile(r"[\udc80-\udcff]")


class LabelledPost(msgspec.Struct, frozen=True):
    post: Post
    labels: dict[str, str]
    """By task, spelled as in a decision. A task that the row leaves blank is absent."""
    line: int


def read_posts(
    source: Path | str, settings: InputSettings, kind: Kind | None = None
) -> Iterator[Post | BadRow]:
    """Stream a file, a folder of images, or `-`. `kind` applies to rows that name none.

    A source that cannot be read at all raises `SetupError` at the first `next`.
    """
    return (row for _, row in read_with_lines(source, settings, kind))


def read_with_lines(
    source: Path | str, settings: InputSettings, kind: Kind | None = None
) -> Iterator[tuple[int, Post | BadRow]]:
    """As `read_posts`, each with the line that it starts on."""
    for each in _read(Path(source), settings, kind):
        yield (each.line, each) if isinstance(each, BadRow) else (each[1], each[0])


def read_labelled(
    source: Path | str, settings: InputSettings, kind: Kind | None = None, task: str | None = None
) -> Iterator[LabelledPost | BadRow]:
    """As `read_posts`. `task` is what a `label` such as 0 or 1 answers, where a row doesn't say."""
    label_in = lookup(settings.label or "label")
    for each in _read(Path(source), settings, kind):
        if isinstance(each, BadRow):
            yield each
            continue
        post, line, record = each
        try:
            yield LabelledPost(post, labels_of(record, label_in(record), post.kind, task), line)
        except BadPost as fault:
            yield _bad_row(line, None, record, post.id, fault)


def _read(
    source: Path, settings: InputSettings, kind: Kind | None
) -> Iterator[tuple[Post, int, Record] | BadRow]:
    mapping = FieldMapping(settings)
    known = LABEL_COLUMNS.union(*mapping.columns.values(), [folded(settings.label or "label")])
    content = mapping.columns["text"] | mapping.columns["image"]
    folder = source if source.is_dir() else source.parent
    for number, (line, raw, record) in enumerate(read_rows(source, settings, known, content), 1):
        if isinstance(record, BadPost):
            yield _bad_row(line, raw, {}, None, record)
            continue
        fields = dict(record) if isinstance(record, Unmapped) else mapping.fields(record)
        if fields is None:
            continue
        if fields.get("id") in (None, ""):
            fields["id"] = number
        if fields.get("version") == "1":
            # Every cell of a table is a string.
            fields["version"] = 1
        named = fields.get("kind")
        if isinstance(named, str) and named not in KINDS:
            fields["kind"] = folded(named)
        try:
            post = as_post(fields, kind)
            yield post if post.image is None else inline_image(post, folder), line, record
        except BadPost as fault:
            post_id = fields["id"] if isinstance(fields["id"], str | int) else None
            yield _bad_row(line, raw, record, post_id, fault)


def _bad_row(
    line: int, raw: str | None, record: Record, post_id: str | int | None, fault: BadPost
) -> BadRow:
    raw = json.dumps(record, ensure_ascii=False) if raw is None else raw
    detail = fault.detail
    if fault.cause == "malformed" and _UNDECODED.search(raw):
        detail = "the row is in another encoding; name it with FEEDWARDEN_INPUT_ENCODING"
    name = None if post_id is None else _UNDECODED.sub("\ufffd", str(post_id))[:MAX_NAME_CHARS]
    return BadRow(line, name, fault.cause, detail, raw.encode(errors="surrogateescape"))
