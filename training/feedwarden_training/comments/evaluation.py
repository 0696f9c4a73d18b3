"""Measure the comment model as it is served: through `Moderator`, with no `lang` given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from sklearn.metrics import roc_auc_score

from feedwarden import Decision, Moderator, Settings
from feedwarden_training.comments.examples import class_index
from feedwarden_training.comments.routing import macro_f1
from feedwarden_training.datasets import Row, read_rows, read_sets
from feedwarden_training.tables import print_table

MIN_ROWS = 50
"""A part of a set that is smaller is not scored."""
_ACTIONS = ("alert", "review or alert", "not assessed")


@dataclass(frozen=True)
class SetScore:
    name: str
    rows: list[Row]
    decisions: list[Decision]

    def macro_f1(self, code_mixed: bool | None = None) -> float | None:
        """A null label counts as wrong."""
        pairs = [
            (class_index(row.task, row.label), _predicted(decision, row.task))
            for row, decision in zip(self.rows, self.decisions, strict=True)
            if code_mixed in (None, decision.code_mixed)
        ]
        return macro_f1(*np.array(pairs).T) if len(pairs) >= MIN_ROWS else None


class _Sentence(msgspec.Struct):
    en: str
    sl: str


def score_sets(data: Path, moderator: Moderator, split: str = "test") -> list[SetScore]:
    sets = read_sets(data / "comments", split)
    return [
        SetScore(name, rows, _decide(moderator, [row.text for row in rows]))
        for name, rows in sets.items()
    ]


def report(data: Path, settings: Settings, split: str = "test") -> list[SetScore]:
    with Moderator(settings) as moderator:
        scores = score_sets(data, moderator, split)
        _print_sets(scores, _floors(data), split)
        _print_recall(scores)
        if split == "test" and (data / "eval").is_dir():
            _print_suites(data, moderator)
            _print_ordinary(data, moderator)
    return scores


def _print_sets(scores: list[SetScore], floors: dict[str, float], split: str) -> None:
    rows: list[Sequence[object]] = []
    for each in scores:
        figures = (
            each.macro_f1(),
            each.macro_f1(True),
            each.macro_f1(False),
            floors.get(each.name),
        )
        rows.append([each.name, len(each.rows), *("" if one is None else one for one in figures)])
    mean = float(np.mean([each.macro_f1() or 0 for each in scores]))
    rows.append(["mean", "", mean, "", "", float(np.mean(list(floors.values()))) if floors else ""])
    columns = ("set", "rows", "all", "code-mixed", "other", "TF-IDF floor (test)")
    print_table(f"Comments: macro-F1 on {split}", columns, rows)


def _print_recall(scores: list[SetScore]) -> None:
    rows = []
    for each in scores:
        if (task := each.rows[0].task) != "sentiment":
            pairs = list(zip(each.rows, each.decisions, strict=True))
            abusive = [decision for row, decision in pairs if row.label == task]
            others = [decision for row, decision in pairs if row.label != task]
            rows.append([each.name, *_action_shares(abusive)[:2], *_action_shares(others)[:2]])
    columns = ("set", "abusive: alert", "review or alert", "others: alert", "review or alert")
    print_table("Comments: the policy's actions", columns, rows)


def _print_suites(data: Path, moderator: Moderator) -> None:
    table = []
    for path in sorted(data.glob("eval/*.jsonl.gz")):
        suite = read_rows(path, Row)
        for language in sorted({row.lang[:2] for row in suite} & {"en", "fr", "hi"}):
            rows = [row for row in suite if row.lang.startswith(language)]
            decisions = _decide(moderator, [row.text for row in rows])
            hateful = np.array([row.label == "hate" for row in rows])
            right = np.array([_predicted(each, "hate") for each in decisions]) == hateful
            shares = [each.scores["hate"]["hate"] if each.scores else 0 for each in decisions]
            flagged = _action_shares([decisions[row] for row in np.flatnonzero(hateful)])[:2]
            figures = (right.mean(), right[~hateful].mean(), roc_auc_score(hateful, shares))
            table.append([f"{path.name.split('.')[0]} {language}", *map(float, figures), *flagged])
    columns = ("suite", "accuracy", "on non-hateful", "AUC", "hateful: alert", "review or alert")
    print_table("Comments: functional suites", columns, table)


def _print_ordinary(data: Path, moderator: Moderator) -> None:
    news = read_rows(data / "translation" / "ntrex.jsonl.gz", _Sentence)
    topics = read_rows(data / "headlines" / "sib200_topics" / "test.jsonl.gz", Row)
    texts = {}
    for language in ("en", "sl"):
        texts[f"ntrex {language}"] = [getattr(each, language) for each in news]
        texts[f"sib200_topics {language}"] = [row.text for row in topics if row.lang == language]
    decided = {name: _decide(moderator, each) for name, each in texts.items()}
    decided["all"] = [decision for each in decided.values() for decision in each]
    rows = [[name, len(each), *_action_shares(each)] for name, each in decided.items()]
    print_table("Comments: ordinary text", ("set", "rows", *_ACTIONS), rows)


def _decide(moderator: Moderator, texts: list[str]) -> list[Decision]:
    outcomes = moderator.assess({"id": at, "text": text} for at, text in enumerate(texts))
    decisions = [each for each in outcomes if isinstance(each, Decision)]
    if len(decisions) < len(texts):
        raise RuntimeError(f"{len(texts) - len(decisions)} of the texts were refused")
    return decisions


def _predicted(decision: Decision, task: str) -> int:
    label = decision.labels[task]
    return -1 if label is None else class_index(task, label)


def _action_shares(decisions: list[Decision]) -> list[float]:
    actions = np.array([each.action for each in decisions])
    groups = (["alert"], ["review", "alert"], ["not_assessed"])
    return [float(np.isin(actions, group).mean()) for group in groups]


def _floors(data: Path) -> dict[str, float]:
    """The last column of the table of sets in `SOURCES.md`."""
    sources = data / "comments" / "SOURCES.md"
    table = sources.read_text(encoding="utf-8") if sources.exists() else ""
    return {
        name: float(floor) for name, floor in re.findall(r"(?m)^\| `(\w+)`.*\| (0\.\d+) \|$", table)
    }
