"""Real posts to time, with no repeats."""

import random
from itertools import chain, zip_longest
from pathlib import Path

import msgspec

from feedwarden.errors import SetupError
from feedwarden.events.post import Post
from feedwarden.inputs.images import inline_image
from feedwarden_training.datasets import read_rows, read_sets

FEEDS = {"ordinary": ("sentiment",), "raid": ("offensive", "hate")}
"""By name, the tasks whose test sets make up the feed."""


class _Meme(msgspec.Struct):
    id: str
    image: str | None


def comments(data: Path, feed: str, count: int) -> list[Post]:
    sets = read_sets(data / "comments", "test").values()
    texts = _mixed(
        [[row.text for row in rows] for rows in sets if rows[0].task in FEEDS[feed]], count
    )
    return [Post(f"{feed}-{at}", "comment", text) for at, text in enumerate(texts)]


def headlines(data: Path, count: int) -> list[Post]:
    """English, which needs no translator."""
    sets = read_sets(data / "headlines", "test").values()
    texts = _mixed([[row.text for row in rows if row.lang == "en"] for rows in sets], count)
    return [Post(f"headline-{at}", "headline", text, lang="en") for at, text in enumerate(texts)]


def images(data: Path, count: int) -> list[Post]:
    sets = [
        [str(path.parent / row.image) for row in read_rows(path, _Meme) if row.image]
        for path in sorted(data.glob("memes/*/valid.jsonl.gz"))
    ]
    paths = enumerate(_mixed(sets, count))
    return [inline_image(Post(f"image-{at}", "image", image=path)) for at, path in paths]


def _mixed(sets: list[list[str]], count: int) -> list[str]:
    """From each set in turn, so that every part of the result has the same mix."""
    rng = random.Random(0)
    turns = zip_longest(*(rng.sample(each, len(each)) for each in sets))
    distinct = list(dict.fromkeys(filter(None, chain.from_iterable(turns))))
    if len(distinct) < count:
        raise SetupError(f"the data has {len(distinct)} distinct posts, and {count} are needed")
    return distinct[:count]
