"""The worker's own CPU per post, against a plain Faust agent that only forwards JSON."""

import asyncio
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import quantiles
from typing import Any

from feedwarden.child_python import python_command
from feedwarden.events.post import MAX_POST_BYTES, Post
from feedwarden.services.process import Process
from feedwarden.services.triton import Triton
from feedwarden.settings import Settings
from feedwarden.stream.command import run_command
from feedwarden.stream.process import run_worker
from feedwarden.stream.topics import Topics, ensure_topics
from feedwarden_training.bench import feeds
from feedwarden_training.bench.stream import (
    RoundTrip,
    comment_services,
    comment_settings,
    round_trip,
)
from feedwarden_training.bench.timing import Comparison
from feedwarden_training.soak.stand_ins import write_repository

_PLAIN_TOPICS = ("plain.in", "plain.out")
_STEADY_RATE = 500
_STEADY_SECONDS = 2
_WORKS = (
    "worker CPU in a flood",
    f"worker CPU at {_STEADY_RATE} posts/s",
    f"p99 latency at {_STEADY_RATE} posts/s",
)
_Cost = tuple[float, float, float]
"""Seconds, for each of `_WORKS`."""


def compare(data: Path, _settings: Settings, count: int, rounds: int) -> list[Comparison]:
    """Rounds share their posts: nothing is cached, and a round must span many clock ticks."""
    posts = feeds.comments(data, "ordinary", count)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        triton = Triton(repository=write_repository(folder / "models"), models=["comment"])
        with comment_services(triton) as settings:
            return run_command(_compare([posts] * (rounds + 1), settings, folder))


async def _compare(
    parts: list[Sequence[Post]], settings: Settings, folder: Path
) -> list[Comparison]:
    topics = Topics(settings)
    await ensure_topics(
        settings, topics.required([]) | dict.fromkeys(_PLAIN_TOPICS, MAX_POST_BYTES)
    )
    ours = python_command(f"{__name__}:run_ours", settings.kafka.brokers, settings.triton.url)
    plain = python_command(f"{__name__}:run_plain", settings.kafka.brokers, str(folder))
    worker, agent = Process(ours, folder / "ours.log", {}), Process(plain, folder / "plain.log", {})

    paths = {
        "plain": (agent, *_PLAIN_TOPICS),
        "mixed": (worker, topics.posts, topics.decisions),
        "comments": (worker, topics.by_kind["comment"], topics.decisions),
    }
    costs: dict[str, list[_Cost]] = {name: [] for name in paths}
    try:
        for part in parts:
            for name, (process, source, sink) in paths.items():
                async with round_trip(settings, source, sink) as trip:
                    costs[name].append(await _cost(process, trip, part))
        # The first round warms up.
        return [
            Comparison(
                f"{work}, from the {name} topic",
                "plain Faust agent",
                *([cost[at] for cost in costs[each][1:]] for each in (name, "plain")),
            )
            for at, work in enumerate(_WORKS)
            for name in ("mixed", "comments")
        ]
    finally:
        await asyncio.to_thread(worker.stop)
        await asyncio.to_thread(agent.stop)


async def _cost(process: Process, trip: RoundTrip, posts: Sequence[Post]) -> _Cost:
    started = _cpu_seconds(process.pid)
    await trip.flood(posts)
    flooded = _cpu_seconds(process.pid)
    latencies = await trip.steady(posts[: _STEADY_RATE * _STEADY_SECONDS], _STEADY_RATE)
    steady = (_cpu_seconds(process.pid) - flooded) / len(latencies)
    return (flooded - started) / len(posts), steady, quantiles(latencies, n=100)[98]


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def run_ours(brokers: str, triton: str) -> None:
    run_worker(comment_settings(brokers, triton))


def run_plain(brokers: str, folder: str) -> None:
    import faust
    import uvloop

    async def serve() -> None:
        app = faust.App("plain", broker=f"kafka://{brokers}", web_enabled=False, datadir=folder)
        sink = app.topic(_PLAIN_TOPICS[1], key_type=bytes)

        async def forward(stream: Any) -> None:
            async for key, post in stream.items():
                await sink.send(key=key, value=post)

        app.agent(app.topic(_PLAIN_TOPICS[0], key_type=bytes))(forward)
        await app.start()
        await asyncio.Event().wait()

    uvloop.run(serve())
