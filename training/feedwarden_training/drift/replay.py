"""Replay real comments, then a raid: `python -m feedwarden_training.drift.replay DATA`.

Two workers with default drift settings share the feed, and Prometheus judges.
"""

import random
import time
from itertools import count
from pathlib import Path

import typer

from feedwarden.events.post import Post
from feedwarden.services.kafka import Kafka
from feedwarden.services.redis import Redis
from feedwarden.services.triton import Triton
from feedwarden_training.datasets import Row, read_rows
from feedwarden_training.drift.deployment import Deployment

STEP = 1000
PHASES = (("ordinary", 24_000, 0.0), ("raid", 10_000, 0.05))
"""A name, the most posts to send, and the share of them that is hate."""
_SHARES = 'avg by (source) (feedwarden_drift_share{signal="label:hate"})'


def _texts(data: Path, *sets: str, label: str | None = None) -> list[str]:
    paths = (data / "comments" / name / "test.jsonl.gz" for name in sets)
    return [
        row.text for path in paths for row in read_rows(path, Row) if label in (None, row.label)
    ]


def _await_decisions(deployment: Deployment, posts: int) -> None:
    decided = "sum(feedwarden_decisions_total) + sum(feedwarden_dead_letters_total)"
    while sum(value for _, value in deployment.prometheus.query(decided)) < posts:
        for worker in deployment.workers:
            if not worker.running:
                raise worker.failure("a worker stopped")
        time.sleep(0.5)
    # Each worker shares its counts, and then Prometheus scrapes and evaluates.
    time.sleep(3)


def replay(data: Path) -> None:
    """DATA holds comments/<set>/test.jsonl.gz."""
    ordinary = _texts(data, "goemotions", "tweeteval_sentiment")
    hate = _texts(data, "measuring_hate", label="hate")
    draw, ids = random.Random(0), count()
    env = {"FEEDWARDEN_WORKER_KINDS": '["comment"]', "FEEDWARDEN_DRIFT_INTERVAL": "1"}
    with (
        Kafka() as kafka,
        Redis() as redis,
        Triton(models=["comment"]) as triton,
        Deployment(kafka, redis, [triton], 2, env) as deployment,
    ):
        sent = 0
        for phase, posts, share in PHASES:
            for so_far in range(STEP, posts + 1, STEP):
                pools = (hate if draw.random() < share else ordinary for _ in range(STEP))
                deployment.send(Post(str(next(ids)), "comment", draw.choice(p)) for p in pools)
                sent += STEP
                _await_decisions(deployment, sent)
                shares = [
                    f"{of['source']} {v:.2%}" for of, v in deployment.prometheus.query(_SHARES)
                ]
                alerts = [f"{of['alertname']} {of.get('signal')}" for of in deployment.firing()]
                print(
                    f"{phase} {so_far:>6,}  hate: {', '.join(shares) or 'learning'}",
                    *alerts,
                    sep="  ",
                )
                if share and "FeedwardenRateUp label:hate" in alerts:
                    return
    raise SystemExit("the raid raised no alert")


if __name__ == "__main__":
    typer.run(replay)
