"""Measure the language detector of the comment bundle in use."""

import random
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec

from feedwarden.models.bundle import bundle_in_use
from feedwarden.models.language.detector import LanguageDetector
from feedwarden.settings import Settings
from feedwarden_training.datasets import read_rows, read_sets
from feedwarden_training.language.lexicons import EXPECTED, ROMANISED
from feedwarden_training.tables import print_table

Groups = dict[str, list[str]]
Pairs = dict[str, Groups]
"""By language, its `mixed` and `single` texts."""

_ASSESSED = {None, *EXPECTED, *ROMANISED}
_BATCH = 256


class _Post(msgspec.Struct):
    id: str | int
    text: str
    lang: str


def report(data: Path, settings: Settings, split: str = "test") -> None:
    folder = bundle_in_use("comment", settings) / "language"
    detector = LanguageDetector(folder)
    columns = ("With English", "Mixed", "Single", "Precision", "Recall")
    print_table("code_mixed, written comments", columns, mixing(detector, written_pairs(split)))
    comments = read_sets(data / "comments", split)
    groups: Groups = {name: [row.text for row in rows] for name, rows in comments.items()}
    if split == "test":
        print_table("code_mixed, audited posts", columns, mixing(detector, _audited_pairs(data)))
        groups |= _ordinary_and_foreign(data)
    shares = ("Commonest", "Too short", "Other language", "Mixed")
    print_table("Languages found", ("Set", "Texts", *shares), _found(detector, groups))
    texts = [row.text for rows in comments.values() for row in rows]
    print_table("Speed, on one core", ("Measure", "Value"), _speed(folder, texts))


def written_pairs(split: str) -> Pairs:
    return {
        code: {label: block.strip().splitlines() for label, block in blocks.items()}
        for code, blocks in _toml(f"mixing_{split}.toml").items()
    }


def mixing(
    detector: LanguageDetector, pairs: Pairs
) -> Iterator[tuple[str, int, int, float, float]]:
    """A mixed text counts as found only under the right language."""
    for code, texts in pairs.items():
        mixed, single = detector.detect(texts["mixed"]), detector.detect(texts["single"])
        right = sum(each.code_mixed and each.language == code for each in mixed)
        flagged = sum(each.code_mixed for each in mixed + single)
        yield code, len(mixed), len(single), right / max(flagged, 1), right / len(mixed)


def _toml(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))


def _audited_pairs(data: Path) -> Pairs:
    text_of = {
        f"{path.parent.name}/{post.id}": post.text
        for path in data.glob("comments/*/test.jsonl.gz")
        for post in read_rows(path, _Post)
    }
    return {
        code: {label: [text_of[name] for name in names.split()] for label, names in blocks.items()}
        for code, blocks in _toml("mixing_audit.toml").items()
    }


def _ordinary_and_foreign(data: Path) -> Groups:
    groups: Groups = defaultdict(list)
    for row in read_rows(data / "translation/ntrex.jsonl.gz", dict[str, object]):
        for code in sorted(row.keys() & EXPECTED.keys()):
            groups[f"ntrex {code}"].append(str(row[code]))
    for name, path in (
        ("sib200_topics", "headlines/sib200_topics/test.jsonl.gz"),
        ("multilingual_hatecheck", "eval/multilingual_hatecheck.jsonl.gz"),
        ("hatecheck", "eval/hatecheck.jsonl.gz"),
    ):
        for post in read_rows(data / path, _Post):
            groups[f"{name} {post.lang}"].append(post.text)
    return groups


def _found(detector: LanguageDetector, groups: Groups) -> Iterator[tuple[object, ...]]:
    for name, texts in groups.items():
        found = detector.detect(texts)
        counts = Counter(each.language for each in found)
        other = sum(count for code, count in counts.items() if code not in _ASSESSED)
        code, most = counts.most_common(1)[0]
        shares = (counts[None], other, sum(each.code_mixed for each in found))
        commonest = f"{code} {most / len(texts):.3f}"
        yield name, len(texts), commonest, *(count / len(texts) for count in shares)


def _speed(folder: Path, texts: list[str]) -> Iterator[tuple[str, str]]:
    texts = random.Random(0).sample(texts, len(texts))
    start = time.process_time()
    detector = LanguageDetector(folder)
    yield "Load", f"{(time.process_time() - start) * 1e3:.0f} ms"
    start = time.process_time()
    for at in range(0, len(texts), _BATCH):
        detector.detect(texts[at : at + _BATCH])
    seconds = (time.process_time() - start) / len(texts)
    length = sum(map(len, texts)) / len(texts)
    yield f"A comment of {length:.0f} characters, from a cold start", f"{seconds * 1e6:.0f} µs"
    long = " ".join(texts)[:50_000]
    start = time.process_time()
    LanguageDetector(folder).detect([long])
    yield "50,000 characters, with loading", f"{(time.process_time() - start) * 1e3:.0f} ms"
