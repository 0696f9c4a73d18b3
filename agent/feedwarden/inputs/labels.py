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
_ANSWERS = dict.fromkeys(("0", "false", "no", "n"), 0) | dict.fromkeys(("1", "true", "yes", "y"), 1)
_UNKNOWN = "`label` is not a known label; for 0 and 1, add a `task` column or --task"
_BLANKS = {"none", "null", "nan", "na", "n/a", "#n/a"}


def labels_of(record: Record, label: Any, kind: Kind, task: str | None) -> dict[str, str]:
    """By task. `label` stands for the `label` column, and `task` for a missing `task` column."""
    columns = {folded(name): value for name, value in record.items()}
    if isinstance(columns.get("labels"), dict):
        columns |= {folded(name): value for name, value in columns["labels"].items()}
    given = {name: word for name in TASKS[kind] if (word := _word(columns.get(name)))}
    if word := _word(columns.get("label") if label is None else label):
        stated = _word(columns.get("task")) or task
        # Of a yes-or-no task, `positive` means yes to some and harmless to others: it is refused.
        is_doubtful = word in ("positive", "negative") and stated in ("offensive", "hate")
        named = stated if is_doubtful else _TASK_OF.get(word, stated)
        if named in TASKS[kind]:
            given.setdefault(named, word)
        elif named in LABELS:
            raise BadPost("malformed", f"a {kind} has no `{named}`; give its kind, or --kind")
        elif not given:
            raise BadPost("malformed", _UNKNOWN)
    if not given:
        raise BadPost("malformed", f"no label in `label`, `{'`, `'.join(TASKS[kind])}`")
    return {name: _label(name, word) for name, word in given.items()}


def _word(value: Any) -> str:
    """Empty for a blank."""
    try:
        word = f"{float(str(value).replace(',', '.')):g}"
    except ValueError:
        word = folded(str(value))
    return "" if word in _BLANKS else _SPELLINGS.get(word, word)


def _label(task: str, word: str) -> str:
    labels = LABELS[task]
    if len(labels) == 2 and word in _ANSWERS:
        return labels[_ANSWERS[word]]
    if word not in labels:
        raise BadPost("malformed", f"`{task}` must be one of {', '.join(labels)}")
    return word
