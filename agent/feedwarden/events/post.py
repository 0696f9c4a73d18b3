"""A post, its limits, and reading one from JSON."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

import msgspec
from msgspec.structs import asdict

from feedwarden.errors import BadPost

Kind = Literal["comment", "headline", "image"]
KINDS: tuple[Kind, ...] = get_args(Kind)

MAX_NAME_CHARS = 512
"""For `id`, `author`, `lang` and `created_at`."""
MAX_TEXT_CHARS = 50_000
MAX_IMAGE_BYTES = 10 * 2**20
MAX_META_BYTES = 64 * 2**10
MAX_META_DEPTH = 32
MAX_POST_BYTES = 15 * 2**20
"""The largest image in base64, with room for the other fields."""


class Post(msgspec.Struct, frozen=True, omit_defaults=True):
    """One item of a feed. `image` is a `data:` URI or a URL, and `text` is then its caption."""

    id: str
    kind: Kind
    text: str = ""
    image: str | None = None
    lang: str | None = None
    author: str | None = None
    created_at: str | int | float | None = None
    meta: Any = None

    @property
    def size(self) -> int:
        """In characters, for bounding the memory of a batch."""
        return len(self.text) + len(self.image or "")


class WirePost(msgspec.Struct):
    """A post as producers may write it. Unknown fields are ignored."""

    id: str | int
    kind: str | None = None
    text: str | None = None
    image: str | None = None
    lang: str | None = None
    author: str | int | None = None
    created_at: str | int | float | None = None
    meta: Any = None
    version: Literal[1] = 1


class _Identified(msgspec.Struct):
    id: str | int


_decode = msgspec.json.Decoder(WirePost).decode


def read_post(value: bytes | None, kind: Kind | None = None) -> Post:
    """Read JSON, or raise `BadPost`. `kind` applies when the post names none."""
    if value is None:
        raise BadPost("malformed", "the record has no value (a tombstone)")
    if len(value) > MAX_POST_BYTES:
        raise BadPost("too_large", f"{len(value)} bytes; the limit is {MAX_POST_BYTES}")
    try:
        return _checked(_decode(value), kind)
    except msgspec.DecodeError as error:
        raise BadPost("malformed", str(error)) from None
    except UnicodeDecodeError:
        raise BadPost("malformed", "the record is not UTF-8") from None
    except RecursionError:
        raise BadPost("malformed", "the JSON is nested too deeply") from None


def as_post(fields: Mapping[str, Any] | Post, kind: Kind | None = None) -> Post:
    """Check a post built in Python by the rules of `read_post`."""
    try:
        value = msgspec.json.encode(asdict(fields) if isinstance(fields, Post) else dict(fields))
    except (TypeError, ValueError, RecursionError) as error:
        raise BadPost("malformed", f"not a JSON object ({type(error).__name__})") from None
    return read_post(value, kind)


def post_id_of(value: bytes | None) -> str | None:
    """The id of a record that may not be a valid post, for its dead letter."""
    try:
        return str(msgspec.json.decode(value or b"", type=_Identified).id)[:MAX_NAME_CHARS]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def _checked(wire: WirePost, default_kind: Kind | None) -> Post:
    kind = wire.kind or default_kind or ("image" if wire.image else "comment")
    if kind not in KINDS:
        raise BadPost("unknown_kind", f"`kind` must be one of {', '.join(KINDS)}")
    post_id, author = str(wire.id), None if wire.author is None else str(wire.author)
    if not post_id:
        raise BadPost("malformed", "`id` is empty")
    if kind == "image" and not wire.image:
        raise BadPost("malformed", "an image post needs `image`")
    if kind != "image" and wire.image:
        # Assessing the text alone would report the unseen image as clean.
        raise BadPost("malformed", f'a {kind} has no `image`; send it with kind "image"')
    if kind != "image" and wire.text is None:
        raise BadPost("malformed", f"a {kind} needs `text`")
    text = wire.text or ""
    if len(text) > MAX_TEXT_CHARS:
        raise BadPost(
            "too_large", f"`text` has {len(text)} characters; the limit is {MAX_TEXT_CHARS}"
        )
    for name in (post_id, author, wire.lang, wire.created_at):
        if isinstance(name, str) and len(name) > MAX_NAME_CHARS:
            fields = "`id`, `author`, `lang` and `created_at`"
            raise BadPost("too_large", f"{fields} are limited to {MAX_NAME_CHARS} characters")
    if wire.meta is not None:
        _check_meta(wire.meta)
    return Post(
        post_id, kind, text, wire.image or None, wire.lang, author, wire.created_at, wire.meta
    )


def _check_meta(meta: Any) -> None:
    if len(msgspec.json.encode(meta)) > MAX_META_BYTES:
        raise BadPost("too_large", f"`meta` is limited to {MAX_META_BYTES} bytes")
    level = [meta]
    for _ in range(MAX_META_DEPTH + 1):
        level = [
            child
            for each in level
            if isinstance(each, dict | list)
            for child in (each.values() if isinstance(each, dict) else each)
        ]
        if not level:
            return
    raise BadPost("too_large", f"`meta` is limited to {MAX_META_DEPTH} levels of nesting")
