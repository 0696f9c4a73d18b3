"""Decisions as CSV that is safe to open in a spreadsheet."""

import csv
import re
from typing import TextIO

import msgspec

from feedwarden.events.decision import Decision
from feedwarden.inputs.labels import LABELS

_SCORES = [
    (task, label) for task, labels in LABELS.items() for label in labels if "not_" not in label
]
_COLUMNS = [
    *("post_id", "kind", "action", "reasons", "language", "code_mixed"),
    *LABELS,
    *(f"p_{label}" for _, label in _SCORES),
    *("text", "meta", "model", "policy", "id"),
]
# A spreadsheet set to another separator starts a cell after `;`, a tab or a line end too.
_FORMULA = re.compile(r"""(^|[;\t\r\n])([ "\u00a0\u3000]*+[-=+@－＝＋＠])""")


class DecisionTable:
    """Writes the header at once. Open the stream with `newline=""`."""

    def __init__(self, stream: TextIO) -> None:
        # Without the mark, Excel reads UTF-8 as the system's code page.
        stream.write("\ufeff")
        self._writer = csv.writer(stream)
        self._writer.writerow(_COLUMNS)

    def write(self, decision: Decision) -> None:
        meta = "" if decision.meta is msgspec.UNSET else msgspec.json.encode(decision.meta).decode()
        cells = [
            decision.post_id,
            decision.kind,
            decision.action,
            " ".join(decision.reasons),
            decision.language,
            "true" if decision.code_mixed else "false",
            *(decision.labels.get(task) for task in LABELS),
            *(decision.scores.get(task, {}).get(label) for task, label in _SCORES),
            decision.text or None,
            meta,
            decision.model,
            decision.policy,
            decision.id,
        ]
        self._writer.writerow(
            _FORMULA.sub(r"\1'\2", cell) if isinstance(cell, str) else cell for cell in cells
        )
