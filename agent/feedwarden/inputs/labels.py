"""The labels that a row of a labelled file gives its post."""

from typing import Any

from feedwarden.errors import BadPost
from feedwarden.events.post import Kind
from feedwarden.inputs.paths import Record, folded

LABELS = {
    "sentiment": ("negative", "neutral", "positive"),
    "offensive": ("not_offensive", "offensive"),
    "hate": ("not_hate", "hate"),
    "polarity": ("left", "center", "right"),
    "target": ("individual", "community", "organization"),
}
"""By task. A yes-or-no task has its `no` first."""
TASKS: dict[Kind, tuple[str, ...]] = {
    "comment": ("sentiment", "offensive", "hate"),
    "headline": ("polarity", "offensive", "hate"),
    "image": ("hate", "target"),
}
LABEL_COLUMNS = {*LABELS, "label", "task"}

_TASK_OF = {label: task for task, labels in LABELS.items() for label in labels}
_SPELLINGS = {"centre": "center", "organisation": "organization", "hateful": "hate"} | {
    f"{no}_{word}": f"not_{task}"
    for no in ("no", "non", "not")
    for word, task in (("hate", "hate"), ("hateful", "hate"), ("offensive", "offensive"))
}
_ANSWERS = dict.fromkeys(("0", "0.0", "false", "no", "n"), 0) | dict.fromkeys(
    ("1", "1.0", "true", "yes", "y"), 1
)


def labels_of(record: Record, label: Any, kind: Kind, task: str | None) -> dict[str, str]:
    """By task. `label` stands for the `label` column, and `task` for a missing `task` column."""
    columns = {folded(name): value for name, value in record.items()}
    if isinstance(columns.get("labels"), dict):
        columns |= {folded(name): value for name, value in columns["labels"].items()}
    given = {name: word for name in TASKS[kind] if (word := _word(columns.get(name)))}
    if word := _word(columns.get("label") if label is None else label):
        named = _TASK_OF.get(word) or _word(columns.get("task")) or task
        if named in TASKS[kind]:
            given.setdefault(named, word)
        elif named in LABELS:
            raise BadPost("malformed", f"a {kind} has no `{named}`; give its kind, or --kind")
        elif not given:
            raise BadPost("malformed", "`label` names no task; add a `task` column, or --task")
    if not given:
        raise BadPost("malformed", f"no label in `label`, `{'`, `'.join(TASKS[kind])}`")
    return {name: _label(name, word) for name, word in given.items()}


def _word(value: Any) -> str:
    word = "" if value is None else folded(str(value))
    # Folding would read -1 as 1.
    return str(value) if str(value).strip().startswith("-") else _SPELLINGS.get(word, word)


def _label(task: str, word: str) -> str:
    labels = LABELS[task]
    if len(labels) == 2 and word in _ANSWERS:
        return labels[_ANSWERS[word]]
    if word not in labels:
        raise BadPost("malformed", f"`{task}` must be one of {', '.join(labels)}")
    return word
