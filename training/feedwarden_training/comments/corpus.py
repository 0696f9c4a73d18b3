"""Pool the labelled sets into one multi-task corpus that holds no held-out text."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec
import regex

from feedwarden.models.comment.config import SENTIMENTS
from feedwarden.models.text.normalize import normalize
from feedwarden_training.comments import augment
from feedwarden_training.comments.examples import (
    Example,
    Target,
    class_index,
    verdict,
    with_implied,
)
from feedwarden_training.comments.translated import MOST_CHARS, SOURCE
from feedwarden_training.datasets import Row, read_rows, read_sets

NEWS_ROWS_PER_SET = 2500
SECOND_ROUND_SHARES = {"ta": 0.6, "ml": 0.4}
"""By language. These have the most rows, and the encoder adds least to their n-grams."""
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}]+")


class _Text(msgspec.Struct):
    text: str


def training_corpus(data: Path, seed: int) -> list[Example]:
    """The comment sets' train splits, news as ordinary text, and rows derived from both."""
    rng = random.Random(seed)
    labelled = merged(labelled_examples(read_sets(data / "comments", "train")))
    held_out = _held_out(data)

    def unseen(examples: list[Example]) -> list[Example]:
        return [each for each in examples if each.text and _key(each.text) not in held_out]

    real = unseen(labelled + list(_news(data / "headlines", rng)))
    return real + unseen(augment.derived(real, rng))


def second_round(
    data: Path, translated: dict[str, list[Row]], corpus: list[Example], seed: int
) -> list[Example]:
    """The corpus again, with more of the hate that takes reading and not just a word list."""
    rng, held_out = random.Random(seed), _held_out(data)
    added = merged(labelled_examples({f"derived/{at}": rows for at, rows in translated.items()}))
    added += [each for each in added if each.lang == "fr"]
    added += augment.contrasts(rng)
    return [
        *(each for each in added if _key(each.text) not in held_out),
        *(each for each in corpus if rng.random() < SECOND_ROUND_SHARES.get(each.lang, 1)),
        *(each for each in corpus if each.source == SOURCE and len(each.text) <= 2 * MOST_CHARS),
    ]


def labelled_examples(sets: dict[str, list[Row]]) -> Iterator[Example]:
    for name, rows in sets.items():
        task = rows[0].task
        counts = Counter(class_index(task, row.label) for row in rows)
        classes = len(SENTIMENTS) if task == "sentiment" else 2
        prior = tuple(counts[index] / len(rows) for index in range(classes))
        for row in rows:
            target = Target(class_index(task, row.label), prior)
            yield Example(normalize(row.text), row.lang.split("-")[0], name, {task: target})


def merged(examples: Iterator[Example]) -> list[Example]:
    """One example per text: some sets label the same comments for different tasks."""
    by_text: dict[str, Example] = {}
    for example in examples:
        first = by_text.setdefault(example.text, example)
        first.targets.update(example.targets | first.targets)
    return [
        msgspec.structs.replace(each, targets=with_implied(each.targets))
        for each in by_text.values()
    ]


def _news(folder: Path, rng: random.Random) -> Iterator[Example]:
    """Published news is presumed harmless. It teaches that grim topics and names are not abuse."""
    if not folder.is_dir():
        return
    harmless = dict.fromkeys(("offensive", "hate"), verdict(False))
    for name, rows in read_sets(folder, "train").items():
        for row in rng.sample(rows, min(len(rows), NEWS_ROWS_PER_SET)):
            yield Example(normalize(row.text), row.lang, f"news/{name}", harmless)


def _held_out(data: Path) -> set[str]:
    patterns = ("comments/*/valid", "comments/*/test", "headlines/*/valid", "headlines/*/test")
    paths = [path for each in (*patterns, "eval/*") for path in data.glob(f"{each}.jsonl.gz")]
    return {_key(normalize(row.text)) for path in paths for row in read_rows(path, _Text)}


def _key(text: str) -> str:
    """Copies of a text in different sets differ in spacing and punctuation."""
    return _NOT_A_LETTER.sub("", text)
