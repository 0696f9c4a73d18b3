"""Read commonsense tuples."""

from collections import defaultdict
from pathlib import Path

import msgspec

from feedwarden.models.headline.relations import NO_TAIL, RELATIONS
from feedwarden_training.datasets import read_rows

TEACHER_SET = "comet_headlines"


class _Tuple(msgspec.Struct, frozen=True):
    head: str
    relation: str
    tail: str


def read_tails(data: Path, split: str) -> dict[str, list[str]]:
    """The tails that AI2's COMET wrote for each headline, in the order of `RELATIONS`."""
    heads: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for row in read_rows(data / "knowledge" / TEACHER_SET / f"{split}.jsonl.gz", _Tuple):
        heads[row.head][row.relation] = row.tail
    return {
        head: [tails.get(relation, NO_TAIL) for relation in RELATIONS]
        for head, tails in heads.items()
    }
