import asyncio
from collections import Counter

import pytest
import redis
from prometheus_client import REGISTRY

from feedwarden.monitoring.drift.watch import DriftWatch, export
from feedwarden.services.redis import Redis
from feedwarden.settings import Settings

SIGNAL = "comment/label:hate"
NOW = 1_800_000_000


class Worker:
    def __init__(self, url, group="feedwarden"):
        self.watch = DriftWatch(Settings(redis={"url": url}, kafka={"group": group}))
        self.total = Counter()

    async def decide(self, posts, rate):
        """In steps of 500 posts. Returns the signal's history."""
        for _ in range(posts // 500):
            self.total += Counter(hate=round(500 * rate), not_hate=round(500 * (1 - rate)))
            self.histories = await self.watch.update({SIGNAL: self.total.copy()}, NOW)
        return self.histories[SIGNAL]


@pytest.fixture
def server():
    with Redis(args=["--save", ""]) as server:
        yield server


async def test_workers_pool_what_none_could_test_alone(server):
    workers = [Worker(server.url) for _ in range(4)]
    await asyncio.gather(*(worker.decide(5000, 0.01) for worker in workers))
    history = await workers[0].decide(500, 0.01)
    assert sum(part.posts for part in (*history.window, *history.reference.values())) == 20_500
    assert not history.drifting

    await workers[1].decide(3000, 0.06)
    await workers[2].decide(500, 0.01)
    export(workers[2].histories)
    labels = {"kind": "comment", "signal": "label:hate", "value": "hate"}
    assert REGISTRY.get_sample_value("feedwarden_drift", labels) == 1
    expected = REGISTRY.get_sample_value("feedwarden_drift_share", {**labels, "source": "expected"})
    assert expected == pytest.approx(0.01)


async def test_a_restart_during_a_raid_keeps_the_reference_and_the_finding(server):
    await Worker(server.url).decide(20_000, 0.01)
    assert (await Worker(server.url).decide(7000, 0.04)).drifting["hate"] == 1
    assert (await Worker(server.url).decide(500, 0.04)).drifting["hate"] == 1


async def test_a_worker_watches_through_the_loss_of_redis_and_restores_it(server):
    worker = Worker(server.url)
    await worker.decide(20_000, 0.01)
    server.kill()
    assert (await worker.decide(1000, 0.3)).drifting["hate"] == 1
    server.start()
    await worker.decide(1000, 0.3)
    assert (await Worker(server.url).decide(500, 0.3)).drifting["hate"] == 1


async def test_another_consumer_group_has_its_own_reference(server):
    await Worker(server.url).decide(20_000, 0.01)
    assert not (await Worker(server.url, "other").decide(20_000, 0.2)).drifting


async def test_an_unreadable_history_is_replaced(server):
    worker = Worker(server.url)
    await worker.decide(20_000, 0.01)
    with redis.Redis.from_url(server.url) as client:
        client.set(*client.keys(), b"\xc1")
    assert (await worker.decide(7000, 0)).drifting["hate"] == -1


async def test_one_worker_needs_no_redis():
    worker = Worker("")
    await worker.decide(20_000, 0.01)
    assert (await worker.decide(7000, 0.03)).drifting["hate"] == 1
