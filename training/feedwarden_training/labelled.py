"""Read a user's file for training. A bad row is reported and left out."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from feedwarden.errors import SetupError
from feedwarden.events.post import Kind
from feedwarden.inputs.posts import BadRow, LabelledPost, read_labelled, read_posts
from feedwarden.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")
MIN_TEXTS = 20


def labelled_posts(
    source: Path, settings: Settings, kind: Kind, task: str | None = None
) -> list[LabelledPost]:
    """The posts of this kind that have at least one label."""
    rows = _good(read_labelled(source, settings.input, kind, task), source)
    return [row for row in rows if row.post.kind == kind and row.labels]


def unlabelled_texts(source: Path, settings: Settings) -> list[str]:
    texts = [post.text for post in _good(read_posts(source, settings.input), source)]
    if len(set(texts)) < MIN_TEXTS:
        raise SetupError(f"{source} has fewer than {MIN_TEXTS} distinct texts")
    return texts


def _good(rows: Iterable[T | BadRow], source: Path) -> Iterator[T]:
    for row in rows:
        if isinstance(row, BadRow):
            log.warning("left out of %s: %s", source, row)
        else:
            yield row
