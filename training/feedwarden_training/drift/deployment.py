"""Worker processes, and a Prometheus that watches them."""

import asyncio
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self
from uuid import uuid4

from feedwarden.events.post import Post
from feedwarden.services.kafka import Kafka
from feedwarden.services.ports import HOST, free_port
from feedwarden.services.process import Process
from feedwarden.services.prometheus import Prometheus
from feedwarden.services.redis import Redis
from feedwarden.services.triton import Triton
from feedwarden.settings import Settings
from feedwarden.stream.sending import Sender


class Deployment:
    """Uses running services, under topics and a group of its own. `env` adds settings."""

    def __init__(
        self,
        kafka: Kafka,
        redis: Redis,
        tritons: Sequence[Triton],
        workers: int,
        env: Mapping[str, str],
    ) -> None:
        name = uuid4().hex[:12]
        self.settings = Settings(kafka={"brokers": kafka.address}, topics={"prefix": name})  # type: ignore[arg-type]
        self._env = {
            "FEEDWARDEN_KAFKA_BROKERS": kafka.address,
            "FEEDWARDEN_KAFKA_GROUP": name,
            "FEEDWARDEN_TOPICS_PREFIX": name,
            "FEEDWARDEN_REDIS_URL": redis.url,
            "FEEDWARDEN_TRITON_URL": "ipv4:" + ",".join(each.address for each in tritons),
            **env,
        }
        self._ports = [free_port() for _ in range(workers)]
        self.prometheus = Prometheus(
            workers=[f"{HOST}:{port}" for port in self._ports],
            tritons=[each.metrics_address for each in tritons],
            seconds=1,
        )

    def __enter__(self) -> Self:
        with ExitStack() as closing:
            closing.enter_context(self.prometheus)
            logs = Path(closing.enter_context(TemporaryDirectory()))
            self.workers = []
            for port in self._ports:
                command = [sys.executable, "-m", "feedwarden", "run"]
                env = {**self._env, "FEEDWARDEN_WORKER_PORT": str(port)}
                self.workers.append(Process(command, logs / str(port), env))
                closing.callback(self.workers[-1].stop)
            self._closing = closing.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def send(self, posts: Iterable[Post | bytes]) -> None:
        async def send() -> None:
            async with Sender(self.settings) as sender:
                await sender.send(posts)

        asyncio.run(send())

    def firing(self) -> list[dict[str, str]]:
        """The labels of each alert that is firing."""
        return [labels for labels, _ in self.prometheus.query('ALERTS{alertstate="firing"}')]
