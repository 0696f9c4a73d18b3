"""The settings reference, written from the fields' docstrings."""

import json
from collections.abc import Iterator

from feedwarden.settings import DEFAULT_FILE, FILE_VARIABLE, Settings
from feedwarden.settings.section import Section

_INTRODUCTION = f"""# Settings

Settings come from `{DEFAULT_FILE}` in the working folder, or from the file that
`{FILE_VARIABLE}` names. A variable `FEEDWARDEN_<TABLE>_<KEY>` overrides one key, with lists and
tables written as JSON. An unknown key in a table is an error. `FEEDWARDEN_CACHE` moves the folder
of downloads and exported models. `feedwarden settings` prints this page.
"""


def reference() -> str:
    tables = (line for each in Settings.model_construct() for line in _table(*each))
    return "\n".join([_INTRODUCTION, *tables])


def _table(name: str, defaults: Section) -> Iterator[str]:
    yield f"## [{name}]\n\n| Key | Default | Meaning |\n|---|---|---|"
    values = defaults.model_dump(mode="json", exclude_none=True)
    for key, field in type(defaults).model_fields.items():
        reveal = getattr(field.default, "get_secret_value", None)
        value = reveal() if reveal else values.get(key)
        if isinstance(field.default, frozenset):
            value = sorted(field.default)
        shown = "" if value is None else f"`{json.dumps(value)}`"
        yield f"| `{key}` | {shown} | {' '.join((field.description or '').split())} |"
    yield ""
