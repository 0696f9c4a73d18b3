"""Decisions as table rows. A post's text is shown as text: never markup or control codes."""

import unicodedata
from collections.abc import Iterable

from rich.table import Column, Table
from rich.text import Text

from feedwarden.events.decision import Decision

ACTION_STYLES = {
    "allow": "green",
    "review": "yellow",
    "alert": "bold red",
    "not_assessed": "cyan",
    "dead_letter": "magenta",
}
_SHOWN_CHARS = 200


def plain(text: str) -> Text:
    kept = (" " if unicodedata.category(each)[0] in "CZ" else each for each in text[:_SHOWN_CHARS])
    return Text(" ".join("".join(kept).split()))


def decision_row(decision: Decision, text: str) -> list[Text]:
    language = (decision.language or "") + ("+en" if decision.code_mixed else "")
    found = [
        f"{label} {decision.scores[task][label]:.2f}"
        for task, label in reversed(decision.labels.items())
        if label and not label.startswith("not_")
    ]
    if decision.action == "not_assessed":
        found = list(dict.fromkeys(reason.partition(":")[0] for reason in decision.reasons))
    elif decision.kind == "image" and decision.action != "allow":
        found += decision.reasons
    action = Text(decision.action, ACTION_STYLES[decision.action])
    summary = Text(", ".join(found) or "nothing found", "" if found else "dim")
    return [
        plain(decision.post_id),
        Text(decision.kind),
        action,
        Text(language),
        summary,
        plain(text),
    ]


def decision_table(rows: Iterable[list[Text]], header: bool = True) -> Table:
    """Its columns are the same whatever it holds, so tables printed in turn line up."""
    widths = {"post": 8, "kind": 8, "action": 12, "lang": 5}
    table = Table(
        *(Column(name, width=width, no_wrap=True) for name, width in widths.items()),
        Column("labels", ratio=2, no_wrap=True),
        Column("text", ratio=3, no_wrap=True),
        box=None,
        expand=True,
        pad_edge=False,
        show_header=header,
    )
    for row in rows:
        table.add_row(*row)
    return table
