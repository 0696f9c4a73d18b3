"""Read labelled sets laid out as `<folder>/<set>/{train,valid,test}.jsonl.gz`."""

import gzip
from pathlib import Path
from typing import TypeVar

import msgspec

from feedwarden.errors import SetupError

T = TypeVar("T")


class DataError(SetupError):
    """A data folder is missing a file, or a file holds a row that cannot be read."""


class Row(msgspec.Struct, frozen=True):
    """The fields that labelled text sets share."""

    text: str
    label: str
    lang: str = ""
    task: str = ""


def read_rows(path: Path, row_type: type[T]) -> list[T]:
    """Read one gzipped JSON Lines file. Fields that `row_type` does not name are ignored."""
    try:
        return msgspec.json.Decoder(row_type).decode_lines(gzip.decompress(path.read_bytes()))
    except (OSError, msgspec.DecodeError) as error:
        raise DataError(f"cannot read {path}: {error}") from error


def read_sets(folder: Path, split: str) -> dict[str, list[Row]]:
    """Read one split of every set in a folder, by the set's name."""
    paths = sorted(folder.glob(f"*/{split}.jsonl.gz"))
    if not paths:
        raise DataError(f"{folder} holds no <set>/{split}.jsonl.gz")
    return {path.parent.name: read_rows(path, Row) for path in paths}
