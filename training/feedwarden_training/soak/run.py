"""Two workers on real Kafka, Redis and Triton, with one fault after another."""

import asyncio
import os
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from feedwarden.services.kafka import Kafka
from feedwarden.services.progress import console
from feedwarden.services.redis import Redis
from feedwarden.services.service import start_together
from feedwarden.services.triton import Triton
from feedwarden.settings import FILE_VARIABLE, Settings, load_settings
from feedwarden.stream.command import run_command
from feedwarden.stream.outages import Outages
from feedwarden.stream.sending import Sender
from feedwarden.stream.tailing import tail
from feedwarden.stream.topics import Topics
from feedwarden_training.soak.audit import Audit
from feedwarden_training.soak.faults import Faults, supervised
from feedwarden_training.soak.feed import Feed
from feedwarden_training.soak.stand_ins import write_repository
from feedwarden_training.soak.worker_process import WorkerProcess

_BURSTS = 40
_BURST_SECONDS = 0.2
_CALM_STAGES = 10
_PATIENCE = 180


@dataclass
class Report:
    posts: int
    faults: list[str]
    breaches: dict[str, set[str]]
    duplicate_rate: float
    """Repeated decisions, as a share of the posts decided."""
    alerted_posts: int
    alert_records: int
    dead_lettered: int
    peak_worker_bytes: list[int]
    """The most that a running worker had used, after each stage."""


def run_soak(posts: int, faults: int, seed: int) -> Report:
    """The seed fixes the feed and the order of faults. Their exact timing is the machine's."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        stack.enter_context(_only_default_settings())
        kafka, redis = Kafka(), Redis()
        triton = Triton(repository=write_repository(folder / "models"))
        for service in (kafka, redis, triton):
            stack.callback(service.close)
        start_together([kafka, redis, triton])
        os.environ.update(
            FEEDWARDEN_KAFKA_BROKERS=kafka.address,
            FEEDWARDEN_REDIS_URL=redis.url,
            FEEDWARDEN_TRITON_URL=triton.address,
        )

        def new_worker() -> WorkerProcess:
            worker = WorkerProcess(folder, {})
            stack.callback(worker.process.stop)
            return worker

        workers, chance = [new_worker(), new_worker()], random.Random(seed)
        troubles = Faults(load_settings(), kafka, triton, redis, workers, new_worker, chance)
        return run_command(_run(troubles, Feed(seed), posts, faults))


@contextmanager
def _only_default_settings() -> Iterator[None]:
    """The user's settings may name production services."""
    kept = {key: value for key, value in os.environ.items() if not _is_a_setting(key)}
    with patch.dict(os.environ, kept | {FILE_VARIABLE: os.devnull}, clear=True):
        yield


def _is_a_setting(variable: str) -> bool:
    tables = Settings.model_fields
    return variable.upper().startswith(tuple(f"FEEDWARDEN_{name.upper()}" for name in tables))


async def _run(faults: Faults, feed: Feed, posts: int, count: int) -> Report:
    settings, catalogue, peaks = faults.settings, faults.catalogue(), []
    plan: list[str] = []
    while len(plan) < count:
        plan += faults.chance.sample(list(catalogue), min(len(catalogue), count - len(plan)))
    await _all_ready(faults.workers)
    async with Sender(settings) as sender:
        stages = [(name, catalogue[name]) for name in plan] or [("no fault", _calm)] * _CALM_STAGES
        for number, (name, fault) in enumerate(stages):
            console.print(f"Stage {number + 1} of {len(stages)}: {name}")
            await asyncio.gather(
                _send(sender, feed, _share(posts, number, len(stages))),
                _after(faults.chance.uniform(0.5, 3), fault),
            )
            async with supervised(faults.triton):
                await _all_ready(faults.workers)
            peaks.append(max(worker.peak_bytes() for worker in faults.workers))

    console.print("Reading the output topics")
    audit = Audit(Topics(settings))
    async with supervised(faults.triton), tail(settings.kafka, audit.topics) as batches:
        with suppress(TimeoutError):
            while any(audit.missing(feed.expected).values()):
                for record in await asyncio.wait_for(anext(batches), _PATIENCE):
                    audit.note(record)
    await asyncio.gather(*(worker.end() for worker in faults.workers))
    audit = Audit(Topics(settings))
    async with tail(settings.kafka, audit.topics, follow=False) as batches:
        async for records in batches:
            for record in records:
                audit.note(record)
    return Report(
        posts=len(feed.expected.decided) + len(feed.expected.dead_lettered),
        faults=plan,
        breaches=audit.breaches(feed.expected),
        duplicate_rate=audit.decision_records / max(len(audit.decision_ids), 1) - 1,
        alerted_posts=len(audit.alerted),
        alert_records=audit.alert_records,
        dead_lettered=len(audit.dead_lettered),
        peak_worker_bytes=peaks,
    )


async def _send(sender: Sender, feed: Feed, posts: int) -> None:
    for burst in range(_BURSTS):
        batch = list(feed.take(_share(posts, burst, _BURSTS)))
        await Outages().outlast("kafka", "sending", partial(sender.send, batch))
        await asyncio.sleep(_BURST_SECONDS)


def _share(total: int, number: int, parts: int) -> int:
    return total * (number + 1) // parts - total * number // parts


async def _calm() -> None:
    """Workers that live through the whole run show whether memory grows."""


async def _after(seconds: float, fault: Callable[[], Awaitable[None]]) -> None:
    await asyncio.sleep(seconds)
    await fault()


async def _all_ready(workers: list[WorkerProcess]) -> None:
    for worker in workers:
        try:
            await asyncio.wait_for(worker.ready(), _PATIENCE)
        except TimeoutError:
            _, why = await worker.get("/readyz")
            raise worker.process.failure(f"a worker did not recover: {why}") from None
