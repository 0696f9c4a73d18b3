"""Comments from Kafka to Kafka through Triton, with every service on this machine's cores."""

import asyncio
import gc
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from statistics import median, quantiles

from aiokafka import ConsumerRecord

from feedwarden.engines.opening import open_engine
from feedwarden.events.post import Post
from feedwarden.models.contract import Hardware
from feedwarden.services.kafka import Kafka
from feedwarden.services.service import start_together
from feedwarden.services.triton import Triton
from feedwarden.settings import Settings
from feedwarden.stream.command import run_command
from feedwarden.stream.sending import Sender
from feedwarden.stream.tailing import tail
from feedwarden.stream.worker import Worker
from feedwarden_training.bench import comment_peers, feeds
from feedwarden_training.bench.comments import TUNED_SHARE
from feedwarden_training.bench.timing import Comparison, rounds_of, seconds_each

WARM_UP_POSTS = 1500
LATENCY_SECONDS = 3
TICK_SECONDS = 0.01


def comment_settings(brokers: str, triton: str) -> Settings:
    """For a worker that has no cache and only takes comments."""
    tables = {
        "kafka": {"brokers": brokers},
        "triton": {"url": triton},
        "redis": {"url": ""},
        "worker": {"port": 0, "kinds": ["comment"]},
    }
    return Settings.model_validate(tables)


@contextmanager
def comment_services(triton: Triton) -> Iterator[Settings]:
    kafka = Kafka()
    try:
        start_together([triton, kafka])
        yield comment_settings(kafka.address, triton.address)
    finally:
        triton.close()
        kafka.close()


class RoundTrip:
    def __init__(self, sender: Sender, decisions: AsyncIterator[list[ConsumerRecord]]) -> None:
        self._sender = sender
        self._decisions = decisions

    async def flood(self, posts: Sequence[Post]) -> float:
        """Seconds per post."""
        started = time.perf_counter()
        await asyncio.gather(self._sender.send(posts), self.arrivals(len(posts)))
        return (time.perf_counter() - started) / len(posts)

    async def steady(self, posts: Sequence[Post], per_second: float) -> list[float]:
        """Each post's latency, from when it was due to be sent to when its decision is read."""
        started = time.perf_counter()
        due: dict[bytes, float] = {}
        arrivals = asyncio.create_task(self.arrivals(len(posts)))
        size = max(1, round(per_second * TICK_SECONDS))
        for at in range(0, len(posts), size):
            due |= {post.id.encode(): started + at / per_second for post in posts[at : at + size]}
            await asyncio.sleep(started + at / per_second - time.perf_counter())
            await self._sender.send(posts[at : at + size])
        return [arrived - due[key] for key, arrived in (await arrivals).items()]

    async def arrivals(self, count: int) -> dict[bytes, float]:
        arrived: dict[bytes, float] = {}
        while len(arrived) < count:
            records = await anext(self._decisions)
            arrived |= dict.fromkeys((record.key for record in records), time.perf_counter())
        return arrived


@asynccontextmanager
async def round_trip(settings: Settings, posts: str, decisions: str) -> AsyncIterator[RoundTrip]:
    async with Sender(settings, posts) as sender, tail(settings.kafka, [decisions], last=0) as read:
        yield RoundTrip(sender, read)


def compare(data: Path, settings: Settings, count: int, rounds: int) -> list[Comparison]:
    tuned = comment_peers.TunedPeer(Hardware.of(settings))
    stock = comment_peers.StockPeer(Hardware.of(settings))
    # The worker shares this process. Collections that scan the peers' objects would stall it.
    gc.freeze()
    try:
        with comment_services(Triton(models=["comment"])) as local:
            return run_command(_compare(data, local, count, rounds, tuned, stock))
    finally:
        gc.unfreeze()


async def _compare(
    data: Path,
    settings: Settings,
    count: int,
    rounds: int,
    tuned: comment_peers.TunedPeer,
    stock: comment_peers.StockPeer,
) -> list[Comparison]:
    comparisons = []
    engine = open_engine(settings, remote=True)
    async with (
        Worker(settings, engine) as worker,
        round_trip(settings, worker.topics.posts, worker.topics.decisions) as trip,
    ):
        for feed in feeds.FEEDS:
            posts = feeds.comments(data, feed, WARM_UP_POSTS + 2 * count * rounds)
            await trip.steady(posts[:WARM_UP_POSTS], 300)
            parts, timed = rounds_of(posts[WARM_UP_POSTS:], 2 * rounds), []
            for flood, calm in zip(parts[::2], parts[1::2], strict=True):
                ours = await trip.flood(flood)
                half_peak = 0.5 / ours
                latencies = await trip.steady(calm[: round(half_peak * LATENCY_SECONDS)], half_peak)
                # In a thread, so that the worker keeps its place in the group.
                theirs = await asyncio.to_thread(seconds_each, tuned, flood[: count // TUNED_SHARE])
                alone = [await asyncio.to_thread(seconds_each, stock, [post]) for post in calm[:25]]
                timed.append((ours, theirs, quantiles(latencies, n=100)[98], median(alone)))
            ours_each, theirs_each, p99, one = zip(*timed, strict=True)
            comparisons += [
                Comparison(
                    f"{feed} comments, Kafka to Kafka", "tuned, no Kafka", ours_each, theirs_each
                ),
                Comparison(f"{feed} comments, p99 at half load", "stock, one comment", p99, one),
            ]
    await engine.close()
    return comparisons
