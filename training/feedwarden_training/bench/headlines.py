"""Headlines with knowledge, with a cold cache and a warm one."""

import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import SecretStr

from feedwarden.engines.opening import open_engine
from feedwarden.events.post import Post
from feedwarden.pipelines.decider import Decider
from feedwarden.services.redis import Redis
from feedwarden.services.triton import Triton
from feedwarden.settings import Settings
from feedwarden.settings.serving import RedisSettings, TritonSettings
from feedwarden.stream.command import run_command
from feedwarden_training.bench import feeds
from feedwarden_training.bench.timing import Comparison, rounds_of, seconds_each
from feedwarden_training.headlines.opening import with_headlines
from feedwarden_training.headlines.peer import KnowledgePeer

MODELS = ("comment", "headline", "translator", "comet")
PEER_SHARE = 4
"""The peer is slow, so it is timed on one headline in this many."""


def compare(data: Path, settings: Settings, count: int, rounds: int) -> list[Comparison]:
    parts = rounds_of(feeds.headlines(data, count * (rounds + 1)), rounds + 1)
    peer = KnowledgePeer(settings)
    with Triton(models=MODELS, gpu=settings.models.device == "cuda") as triton, Redis() as redis:
        served = {
            "triton": TritonSettings(url=triton.address),
            "redis": RedisSettings(url=SecretStr(redis.url)),
        }
        timed = run_command(_time(parts, settings.model_copy(update=served), peer))
    cold, warm, off, plain = zip(*timed[1:], strict=True)
    return [
        Comparison("headlines with knowledge, cold cache", "plain generate", cold, plain),
        Comparison("headlines with knowledge, warm cache", "knowledge off", warm, off),
    ]


async def _time(
    parts: list[Sequence[Post]], settings: Settings, peer: KnowledgePeer
) -> list[list[float]]:
    engine = open_engine(settings, remote=True)
    always = Decider(engine, with_headlines(settings, knowledge="always"))
    off = Decider(engine, with_headlines(settings, knowledge="off"))
    timed = []
    for part in parts:
        seconds = []
        for decider in (always, always, off):
            started = time.perf_counter()
            await decider.decide(part)
            seconds.append((time.perf_counter() - started) / len(part))
        timed.append([*seconds, seconds_each(peer, part[: len(part) // PEER_SHARE])])
    await engine.close()
    return timed
