"""What can go wrong. Each fault ends with the broken part running again."""

import asyncio
import random
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from redis.asyncio import Redis

from feedwarden.services.service import Service
from feedwarden.settings import Settings
from feedwarden.stream.connection import admin_client
from feedwarden.stream.topics import Topics
from feedwarden_training.soak.worker_process import WorkerProcess


async def limit_records(settings: Settings, topic: str, size: int) -> None:
    config = ConfigResource(ConfigResourceType.TOPIC, topic, {"max.message.bytes": str(size)})
    async with admin_client(settings.kafka) as admin:
        await admin.alter_configs([config])


async def corrupt(redis_url: str) -> None:
    """Overwrite Feedwarden's keys with values of the wrong type or content."""
    async with Redis.from_url(redis_url) as redis:
        pipeline = redis.pipeline(transaction=False)
        for key in await redis.keys("feedwarden:*"):
            pipeline.set(key, b"\xff garbage")
        await pipeline.execute()


@asynccontextmanager
async def supervised(triton: Service) -> AsyncIterator[None]:
    """Start Triton again if it dies: one that is frozen during its own health check may crash."""
    ended = asyncio.Event()

    async def supervise() -> None:
        while not ended.is_set():
            await asyncio.to_thread(triton.start)
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), 1)

    supervisor = asyncio.create_task(supervise())
    try:
        yield
    finally:
        ended.set()
        await supervisor


@dataclass
class Faults:
    settings: Settings
    kafka: Service
    triton: Service
    redis: Service
    workers: list[WorkerProcess]
    new_worker: Callable[[], WorkerProcess]
    chance: random.Random

    def catalogue(self) -> dict[str, Callable[[], Awaitable[None]]]:
        topics = Topics(self.settings)
        return {
            "worker killed": partial(self._replace_worker, signal.SIGKILL),
            "worker terminated": partial(self._replace_worker, signal.SIGTERM),
            "both workers killed": self._kill_both,
            "worker frozen out of its group": self._freeze_worker,
            "third worker joins and leaves": self._visit,
            "Triton killed": partial(self._outage, self.triton.kill, self.triton.start),
            "Triton frozen": partial(self._outage, self.triton.pause, self.triton.resume),
            "broker restarted": partial(self._outage, self.kafka.stop, self.kafka.start),
            "broker killed": partial(self._outage, self.kafka.kill, self.kafka.start),
            "broker frozen": partial(self._outage, self.kafka.pause, self.kafka.resume),
            "Redis killed": partial(self._outage, self.redis.kill, self.redis.start),
            "Redis frozen": partial(self._outage, self.redis.pause, self.redis.resume),
            "Redis corrupted": partial(corrupt, self.settings.redis.url.get_secret_value()),
            "decisions refused": partial(self._refuse, topics.decisions),
            "alerts refused, then worker killed": partial(self._refuse, topics.alerts, kill=True),
            "Triton killed, then worker terminated": self._terminate_in_outage,
        }

    async def _lasting(self) -> None:
        await asyncio.sleep(self.chance.uniform(2, 8))

    async def _outage(self, begin: Callable[[], None], end: Callable[[], None]) -> None:
        await asyncio.to_thread(begin)
        await self._lasting()
        await asyncio.to_thread(end)

    async def _replace_worker(self, number: int) -> None:
        worker = self.workers.pop(self.chance.randrange(len(self.workers)))
        if await worker.end(number) and number == signal.SIGTERM:
            raise worker.process.failure("a worker did not stop cleanly")
        self.workers.append(self.new_worker())

    async def _kill_both(self) -> None:
        await asyncio.gather(*(worker.end(signal.SIGKILL) for worker in self.workers))
        self.workers[:] = [self.new_worker() for _ in self.workers]

    async def _freeze_worker(self) -> None:
        process = self.chance.choice(self.workers).process
        process.signal(signal.SIGSTOP)
        await asyncio.sleep(self.settings.kafka.session_timeout)
        await self._lasting()
        process.signal(signal.SIGCONT)

    async def _visit(self) -> None:
        self.workers.append(self.new_worker())
        await self.workers[-1].ready()
        await self._lasting()
        await self.workers.pop().end()

    async def _refuse(self, topic: str, kill: bool = False) -> None:
        await limit_records(self.settings, topic, 1)
        await self._lasting()
        if kill:
            await self._replace_worker(signal.SIGKILL)
        await limit_records(self.settings, topic, 2 * 2**20)

    async def _terminate_in_outage(self) -> None:
        await asyncio.to_thread(self.triton.kill)
        await self._lasting()
        await self._replace_worker(signal.SIGTERM)
        await asyncio.to_thread(self.triton.start)
