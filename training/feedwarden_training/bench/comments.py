"""Comments through the library and through `score`."""

import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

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
    """Per post, once the model has loaded."""
    with subprocess.Popen(
        [*SCORE, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as score:
        assert score.stdin and score.stdout
        score.stdin.write(msgspec.json.encode(first) + b"\n")
        score.stdout.readline()
        started = time.perf_counter()
        output, _ = score.communicate(msgspec.json.Encoder().encode_lines(posts))
        seconds = time.perf_counter() - started
    if output.count(b"\n") != len(posts):
        raise RuntimeError("`score` did not answer every post")
    return seconds / len(posts)
