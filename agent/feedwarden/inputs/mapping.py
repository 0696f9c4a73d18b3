"""Turn a record with a feed's own field names into a post."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec

from feedwarden.errors import BadPost
from feedwarden.events.post import KINDS, MAX_POST_BYTES, Kind, Post, as_post, read_post
from feedwarden.inputs.paths import Record, folded, lookup, paths_in
from feedwarden.settings.input import InputSettings

FIELDS = Post.__struct_fields__
_OWN_KEYS = {*FIELDS, "version"}
_FIXED_KINDS: dict[str, Kind | None] = {"infer": None, **{kind: kind for kind in KINDS}}
_decode = msgspec.json.Decoder(Record).decode

PostReader = Callable[[bytes | None, Kind | None], Post | None]


def post_reader(settings: InputSettings) -> PostReader:
    """`read_post` under the settings' mapping. It gives None for a record that they skip."""
    mapping = FieldMapping(settings)
    return read_post if mapping.is_empty else mapping.read


def decode_record(value: bytes | str) -> Record:
    try:
        return _decode(value)
    except msgspec.DecodeError as error:
        raise BadPost("malformed", str(error)) from None
    except UnicodeError:
        raise BadPost("malformed", "the record is not UTF-8") from None
    except RecursionError:
        raise BadPost("malformed", "the JSON is nested too deeply") from None


class FieldMapping:
    """A field that the settings do not map is read under its own name, in any letter case."""

    def __init__(self, settings: InputSettings) -> None:
        sources = {name: source for name in FIELDS if (source := getattr(settings, name))}
        self.is_empty = not (sources or settings.skip)
        self._constants: Record = {}
        if settings.kind in _FIXED_KINDS:
            self._constants["kind"] = _FIXED_KINDS[sources.pop("kind")]
        self._lookups = [(name, lookup(each, name == "text")) for name, each in sources.items()]
        self._unmapped = frozenset(_OWN_KEYS if self.is_empty else set(FIELDS) - set(sources))
        self._skips = [(lookup(source), set(values)) for source, values in settings.skip.items()]
        self._names_foreign_fields = any(
            path.partition(".")[0] not in _OWN_KEYS
            for source in sources.values()
            for path in paths_in(source)
        )
        self.columns = {
            name: {folded(path) for path in paths_in(sources.get(name, name))} for name in FIELDS
        }
        """By field of a post: the folded names that a table's header may give it."""

    def read(self, value: bytes | None, kind: Kind | None = None) -> Post | None:
        if value is None or len(value) > MAX_POST_BYTES:
            return read_post(value, kind)
        fields = self.fields(decode_record(value))
        return None if fields is None else as_post(fields, kind)

    def fields(self, record: Record) -> Record | None:
        """The record under a post's field names, unchecked. None if it is to be skipped."""
        if self._names_foreign_fields and _is_a_post(record):
            return dict(record)
        for value_in, skipped in self._skips:
            if _as_text(value_in(record)) in skipped:
                return None
        fields = {ours: record[key] for ours, key in _spellings(tuple(record), self._unmapped)}
        if self.is_empty:
            return fields
        fields.update(self._constants)
        fields.update((name, value_in(record)) for name, value_in in self._lookups)
        return fields


def _is_a_post(record: Record) -> bool:
    """What `feedwarden send` produces is mapped already, and shares topics with the feed."""
    return record.keys() <= _OWN_KEYS and "id" in record and record.get("kind") in KINDS


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


@lru_cache(maxsize=16)
def _spellings(keys: tuple[str, ...], wanted: frozenset[str]) -> list[tuple[str, str]]:
    """Pairs of a wanted name and the key that spells it. An exact spelling wins."""
    found = {folded(key): key for key in keys} | {key: key for key in keys}
    return [(name, key) for name, key in found.items() if name in wanted]
