"""Comments through the library and through `score`."""

import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import IO

import msgspec

from feedwarden import Moderator, Settings
from feedwarden.events.post import Post
from feedwarden.models.contract import Hardware
from feedwarden_training.bench import comment_peers, feeds
from feedwarden_training.bench.timing import Comparison, rounds_of, seconds_each

TUNED_SHARE, STOCK_SHARE = 4, 16
"""The slow peers take the first part of each round's posts."""
SCORE = [sys.executable, "-m", "feedwarden", "score"]


def compare(data: Path, settings: Settings, count: int, rounds: int) -> list[Comparison]:
    tuned = comment_peers.TunedPeer(Hardware.of(settings))
    stock = comment_peers.StockPeer(Hardware.of(settings))
    comparisons = []
    with Moderator(settings) as moderator:
        for feed in feeds.FEEDS:
            posts = feeds.comments(data, feed, count * rounds + 32)
            for work in (moderator.assess, tuned, stock):
                work(posts[-32:])
            timed = [
                (
                    seconds_each(moderator.assess, part),
                    _score_seconds(part, posts[-1]),
                    seconds_each(tuned, part[: count // TUNED_SHARE]),
                    seconds_each(stock, part[: count // STOCK_SHARE]),
                )
                for part in rounds_of(posts[:-32], rounds)
            ]
            library, score, *peers = zip(*timed, strict=True)
            for name, ours in (("library", library), ("score", score)):
                for peer, theirs in zip(("tuned", "stock"), peers, strict=True):
                    comparisons.append(Comparison(f"{feed} comments, {name}", peer, ours, theirs))
    return comparisons


def _score_seconds(posts: Sequence[Post], first: Post) -> float:
    """Per post, from when the model has loaded to the last decision."""
    with subprocess.Popen([*SCORE, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as score:
        assert score.stdin and score.stdout
        _write(score.stdin, [first])
        score.stdout.readline()
        started = time.perf_counter()
        Thread(target=_write, args=[score.stdin, posts]).start()
        answered = sum(1 for _ in islice(score.stdout, len(posts)))
        seconds = time.perf_counter() - started
    if answered != len(posts):
        raise RuntimeError("`score` did not answer every post")
    return seconds / len(posts)


def _write(pipe: IO[bytes], posts: Sequence[Post]) -> None:
    pipe.write(msgspec.json.Encoder().encode_lines(posts))
    pipe.flush()
