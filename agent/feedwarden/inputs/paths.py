"""Look a value up in a feed's record, by a path or a template of paths."""

import re
from collections.abc import Callable
from typing import Any

from feedwarden.inputs.markup import displayed_text

Record = dict[str, Any]
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_HTML = ":html"


def folded(name: str) -> str:
    """The form in which names are compared: `Created At` is `created_at`."""
    return "_".join(name.casefold().replace("-", " ").split())


def paths_in(source: str) -> list[str]:
    choices = _PLACEHOLDER.findall(source) or [source]
    return [path.strip() for choice in choices for path in choice.removesuffix(_HTML).split("|")]


def lookup(source: str, partial: bool = False) -> Callable[[Record], Any]:
    """Compile a source. A template needs all its fields, or with `partial` any one of them."""
    missing = all if partial else any
    literals = _PLACEHOLDER.split(source)[::2]
    if len(literals) == 1:
        return _first_of(source)
    lookups = [_first_of(choice) for choice in _PLACEHOLDER.findall(source)]

    def fill(record: Record) -> str | None:
        values = [each(record) for each in lookups]
        if missing(value is None for value in values):
            return None
        texts = ("" if value is None else str(value) for value in values)
        return (literals[0] + "".join(map(str.__add__, texts, literals[1:]))).strip()

    return fill


def _first_of(choice: str) -> Callable[[Record], Any]:
    paths = [(path, path.split(".")) for path in paths_in(choice)]

    def first(record: Record) -> Any:
        found = None
        for whole, steps in paths:
            value = _follow(record, steps)
            if value is None and len(steps) > 1:
                # A table has nested fields as columns with dots in their names.
                value = _follow(record, [whole])
            if value is not None and value != "":
                return value
            found = found if value is None else value
        return found

    def displayed(record: Record) -> Any:
        value = first(record)
        return displayed_text(value) if isinstance(value, str) else value

    return displayed if choice.endswith(_HTML) else first


def _follow(value: Any, steps: list[str]) -> Any:
    for depth, step in enumerate(steps):
        if isinstance(value, dict):
            value = value[step] if step in value else _in_any_case(value, folded(step))
        elif isinstance(value, list) and step == "*":
            found = (_follow(each, steps[depth + 1 :]) for each in value)
            return "\n".join(str(each) for each in found if each is not None) or None
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def _in_any_case(record: Record, name: str) -> Any:
    return next((value for key, value in record.items() if folded(key) == name), None)
