"""The labelled headlines, with every held-out headline taken out of the training rows."""

import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from feedwarden.models.headline.heads import headline_form
from feedwarden.models.headline.spec import ENGLISH, POLARITIES
from feedwarden_training.datasets import read_rows

LANGUAGES = ("cs", "en", "fi", "ro", "sl", "sv")
MEDIABIAS, ALLSIDES, GOODNEWS = "icbait_mediabias", "allsides_media", "icbait_goodnews"
ENGLISH_SETS = (MEDIABIAS, ALLSIDES, GOODNEWS)
MULTILINGUAL, TOPICS = "kg_multi_bias", "sib200_topics"
POLITICAL, NONPOLITICAL = "political", "nonpolitical"


class Example(msgspec.Struct, frozen=True):
    text: str
    label: str
    lang: str = ENGLISH
    id: str = ""
    outlet: str = ""
    knowledge: str = ""
    text_en: str = ""


def read_set(data: Path, name: str, split: str) -> list[Example]:
    return read_rows(data / "headlines" / name / f"{split}.jsonl.gz", Example)


def read_parallel(data: Path) -> list[dict[str, Any]]:
    """NTREX: a news sentence under each language's code, and `first_in_doc`."""
    return read_rows(data / "translation" / "ntrex.jsonl.gz", dict[str, Any])


def forms_of(rows: Sequence[Example]) -> list[str]:
    return [headline_form(row.text) for row in rows]


def classes(rows: Sequence[Example]) -> NDArray[np.intp]:
    return np.array([POLARITIES.index(row.label) for row in rows])


def english_training(data: Path) -> dict[str, list[Example]]:
    """By set. The sets overlap, also across splits, so each headline is kept at most once."""
    seen = {
        _identity(row)
        for name in ENGLISH_SETS
        for split in ("valid", "test")
        for row in read_set(data, name, split)
    }
    kept: dict[str, list[Example]] = {name: [] for name in ENGLISH_SETS}
    for name, rows in kept.items():
        for row in read_set(data, name, "train"):
            if _identity(row) not in seen:
                seen.add(_identity(row))
                rows.append(row)
    return kept


def topic_headlines(data: Path, split: str) -> list[Example]:
    """The headlines of `kg_multi_bias` that `topics.toml` labels as political or not."""
    labels = {
        str(number): label for label, numbers in _own("topics")[split].items() for number in numbers
    }
    return [
        Example(row.text, labels[number], row.lang)
        for row in read_set(data, MULTILINGUAL, split)
        if (number := row.id.rpartition("-")[2]) in labels
    ]


def written_headlines() -> list[Example]:
    return [
        Example(str(text), label)
        for label, texts in _own("written")[ENGLISH].items()
        for text in texts
    ]


def _own(name: str) -> dict[str, dict[str, list[int | str]]]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text("utf-8"))


def _identity(row: Example) -> str:
    return re.sub("[^a-z0-9]", "", row.text.lower())
