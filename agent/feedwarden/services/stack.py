"""All the local services together."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from pydantic import SecretStr

from feedwarden.services.kafka import Kafka
from feedwarden.services.ports import HOST, free_port
from feedwarden.services.prometheus import Prometheus
from feedwarden.services.redis import Redis
from feedwarden.services.service import Service, start_together
from feedwarden.services.triton import Triton
from feedwarden.settings import Settings
from feedwarden.settings.kafka import KafkaSettings, TopicSettings
from feedwarden.settings.serving import RedisSettings, TritonSettings


class Stack:
    """Kafka, Redis, Triton and Prometheus, running inside a `with` block.

    Given a `folder`, they keep their data there and use the ports that default settings expect.
    Otherwise they use free ports and their data is thrown away.
    """

    def __init__(self, base: Settings, folder: Path | None = None) -> None:
        def place(name: str, port: int) -> tuple[int | None, Path | None]:
            return (port, folder / name) if folder else (None, None)

        self.triton = Triton(
            *place("triton", 8001),
            metrics_port=8002 if folder else None,
            gpu=base.models.device == "cuda",
        )
        self.kafka = Kafka(*place("kafka", 9092))
        self.redis = Redis(*place("redis", 6379))
        worker_port = base.worker.port if folder else free_port()
        self.prometheus = Prometheus(
            *place("prometheus", 9090),
            workers=[f"{HOST}:{worker_port}"],
            tritons=[self.triton.metrics_address],
        )
        # Triton goes first, since it exports models while the others are fetched.
        self.services: list[Service] = [self.triton, self.redis, self.kafka, self.prometheus]
        self.settings = base.model_copy(
            update={
                "kafka": KafkaSettings(brokers=self.kafka.address),
                "topics": TopicSettings(),
                "triton": TritonSettings(url=self.triton.address),
                "redis": RedisSettings(url=SecretStr(self.redis.url)),
                "worker": base.worker.model_copy(
                    update={"host": HOST, "port": worker_port, "shadow": None}
                ),
            }
        )
        """`base`, with every connection replaced by one to these services."""

    def __enter__(self) -> Self:
        with ExitStack() as closing:
            for service in self.services:
                closing.callback(service.close)
            start_together(self.services)
            self._closing = closing.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def check(self) -> None:
        """Raise `SetupError`, with its last output, if a service has died."""
        for service in self.services:
            if not service.running:
                raise service.failure("stopped")

    def watch(self) -> None:
        """Block until a service dies."""
        while True:
            self.check()
            time.sleep(1)
