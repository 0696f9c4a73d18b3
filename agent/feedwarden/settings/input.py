"""Settings of how files are read, and of the mapping from a feed's fields to a post's."""

import codecs
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, field_validator

from feedwarden.settings.section import Section

Format = Literal["jsonl", "json", "csv", "text"]


def _check_source(source: str) -> str:
    if not re.fullmatch(r"(?:[^{}]|\{[^{}]+\})+", source):
        raise ValueError("write a field such as `record.text`, or a template such as `{a}/{b.c}`")
    return source


Source = Annotated[str, AfterValidator(_check_source)]


class InputSettings(Section):
    id: Source | None = None
    """The feed's field for `id`: a path such as `a.b.0`, or a template such as `{did}/{rkey}`."""
    kind: Source | None = None
    """The feed's field for `kind`, or `comment`, `headline`, `image` or `infer` for all."""
    text: Source | None = None
    """The feed's field for `text`. Write `content:html` to read what the HTML displays."""
    image: Source | None = None
    """The feed's field for `image`."""
    lang: Source | None = None
    """The feed's field for `lang`."""
    author: Source | None = None
    """The feed's field for `author`."""
    created_at: Source | None = None
    """The feed's field for `created_at`."""
    meta: Source | None = None
    """The feed's field for `meta`, which is copied into the decision."""
    skip: dict[str, list[str]] = {}
    """Records that are not posts, such as deletions: by field, the values that mark them."""
    label: Source | None = None
    """In a labelled file, the column that stands for `label`."""
    format: Format | None = None
    """A file's format, where its name and first lines would mislead. `csv` covers TSV."""
    encoding: str = "utf-8"
    """The encoding of files that have no byte-order mark, such as `cp1250`."""

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError("not an encoding that Python knows") from None
        return codecs.lookup(encoding).name
