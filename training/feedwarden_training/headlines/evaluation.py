"""Measure the headline bundle through the same pipeline that serves it."""

import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from feedwarden import Moderator
from feedwarden.errors import SetupError
from feedwarden.events.decision import Decision
from feedwarden.events.post import Post
from feedwarden.models.headline.spec import ENGLISH, POLARITIES
from feedwarden.settings import Settings
from feedwarden_training.headlines import corpus
from feedwarden_training.headlines.corpus import LANGUAGES, Example, classes, read_set
from feedwarden_training.headlines.opening import with_headlines
from feedwarden_training.headlines.scoring import accuracy, gain, macro_f1, macro_jaccard
from feedwarden_training.linear import Labels
from feedwarden_training.tables import print_table

_BASELINES = {
    corpus.MEDIABIAS: (0.184, 0.450),
    corpus.ALLSIDES: (0.210, 0.389),
    corpus.GOODNEWS: (0.182, 0.452),
}
"""Macro-F1 on test of the commonest label, and of TF-IDF with logistic regression."""
_RESTYLED: dict[str, Callable[[str], str]] = {
    "in lower case": str.lower,
    "as prose, so by meaning alone": lambda text: re.sub(r"\W*$", ".", text, count=1),
}
"""Prose is read by the same heads as the languages that have no labelled headlines."""


def report(data: Path, settings: Settings) -> None:
    with Moderator(settings) as moderator:
        _polarity(data, moderator)
        _across_languages(data, moderator)
        _abstention(data, moderator)


def report_knowledge(data: Path, settings: Settings) -> None:
    """What each setting of `headlines.knowledge` adds and costs, with no cache."""
    rows = read_set(data, corpus.MEDIABIAS, "test")
    truth, guesses, lines = classes(rows), {}, []
    for mode in ("off", "uncertain", "always"):
        with Moderator(with_headlines(settings, knowledge=mode)) as moderator:
            _decide(moderator, rows[:32])
            started = time.process_time()
            decisions = _decide(moderator, rows)
            cost = (time.process_time() - started) * 1000 / len(rows)
        guesses[mode] = _top(decisions)
        lines.append(
            [
                mode,
                float(np.mean(["+comet-" in each.model for each in decisions])),
                macro_f1(truth, guesses[mode]),
                gain(macro_f1, truth, guesses["off"], guesses[mode]),
                *_where_labelled(truth, decisions),
                f"{cost:.1f}",
            ]
        )
    columns = [
        "Knowledge",
        "Used on",
        "Macro-F1",
        "Gain (95%)",
        "Labelled",
        "Right there",
        "CPU ms",
    ]
    print_table(f"Knowledge on {corpus.MEDIABIAS} test, per headline", columns, lines)


def _decide(moderator: Moderator, rows: Sequence[Example]) -> list[Decision]:
    posts = [Post(str(at), "headline", row.text, lang=row.lang) for at, row in enumerate(rows)]
    decisions = [each for each in moderator.assess(posts) if isinstance(each, Decision)]
    if len(decisions) < len(posts):
        raise SetupError(f"{len(posts) - len(decisions)} headlines were refused")
    return decisions


def _top(decisions: Sequence[Decision]) -> Labels:
    scores = [[each.scores["polarity"][name] for name in POLARITIES] for each in decisions]
    top: Labels = np.argmax(scores, axis=1)
    return top


def _labelled(decisions: Sequence[Decision]) -> Labels:
    return np.flatnonzero([each.labels["polarity"] is not None for each in decisions])


def _political(decisions: Sequence[Decision]) -> Labels:
    return np.flatnonzero([each.scores["political"]["political"] >= 0.5 for each in decisions])


def _where_labelled(truth: Labels, decisions: Sequence[Decision]) -> tuple[float, float | str]:
    at = _labelled(decisions)
    return len(at) / len(truth), accuracy(truth[at], _top(decisions)[at]) if len(at) else "-"


def _quality(moderator: Moderator, rows: Sequence[Example]) -> list[float | str]:
    truth, decisions = classes(rows), _decide(moderator, rows)
    measures = (each(truth, _top(decisions)) for each in (accuracy, macro_jaccard, macro_f1))
    return [*measures, *_where_labelled(truth, decisions)]


def _polarity(data: Path, moderator: Moderator) -> None:
    columns = ["Accuracy", "Jaccard", "Macro-F1", "Labelled", "Right there"]
    lines = [
        [name, *_quality(moderator, read_set(data, name, "test")), *baselines]
        for name, baselines in _BASELINES.items()
    ]
    title = "Headline polarity, by top score"
    print_table(title, ["Test set", *columns, "Majority F1", "TF-IDF F1"], lines)

    rows = read_set(data, corpus.MEDIABIAS, "test")
    lines = [
        [name, *_quality(moderator, [replace(row, text=restyle(row.text)) for row in rows])]
        for name, restyle in _RESTYLED.items()
    ]
    print_table(f"{corpus.MEDIABIAS} test without its house styles", ["Written", *columns], lines)


def _across_languages(data: Path, moderator: Moderator) -> None:
    sentences = corpus.read_parallel(data)
    decisions = {
        language: _decide(moderator, [Example(row[language], "", language) for row in sentences])
        for language in LANGUAGES
    }
    titles = np.flatnonzero([row["first_in_doc"] for row in sentences])
    english, political, lines = _top(decisions[ENGLISH]), _political(decisions[ENGLISH]), []
    for language, each in decisions.items():
        same = _top(each) == english
        commonest = np.bincount(_top(each)).max() / len(each)
        lines.append(
            [language, same.mean(), same[political].mean(), same[titles].mean(), commonest]
        )
    columns = ["Language", "Same top class", f"{len(political)} political", f"{len(titles)} titles"]
    print_table("One sentence in six languages (ntrex)", [*columns, "Commonest class"], lines)


def _abstention(data: Path, moderator: Moderator) -> None:
    sets = {
        corpus.TOPICS: read_set(data, corpus.TOPICS, "test"),
        "model-labelled headlines": corpus.topic_headlines(data, "test"),
    }
    for name, rows in sets.items():
        lines = []
        for language in sorted({row.lang for row in rows}):
            other, political = (
                _decide(
                    moderator, [row for row in rows if (row.lang, row.label) == (language, label)]
                )
                for label in (corpus.NONPOLITICAL, corpus.POLITICAL)
            )
            shares = [1 - len(pick(other)) / len(other) for pick in (_labelled, _political)]
            shares += [len(pick(political)) / len(political) for pick in (_political, _labelled)]
            lines.append([language, f"{len(other)} / {len(political)}", *shares])
        columns = ["Language", "Other / political", "Other: no label", "Other: seen as such"]
        print_table(name, [*columns, "Political: seen as such", "Political: labelled"], lines)
