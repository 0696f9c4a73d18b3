"""The worker: a router and an agent per kind, from start to drain."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from functools import partial
from typing import Any, Self

from feedwarden.engines.contract import Engine
from feedwarden.engines.redis import open_redis
from feedwarden.errors import Outage
from feedwarden.events.post import KINDS, Kind
from feedwarden.inputs.mapping import post_reader
from feedwarden.models.catalog import spec_of
from feedwarden.monitoring.drift.watch import watch_drift
from feedwarden.monitoring.recording import record_lag, start_at_zero
from feedwarden.pipelines.decider import Decider
from feedwarden.pipelines.fetch import ImageFetcher
from feedwarden.settings import Settings
from feedwarden.stream.agents import Assessor, Router
from feedwarden.stream.alerts import AlertGroups
from feedwarden.stream.delivery import Delivery
from feedwarden.stream.faust_app import Agent, StreamApp
from feedwarden.stream.lag import Lag
from feedwarden.stream.outages import Outages
from feedwarden.stream.producer import Producer
from feedwarden.stream.reader import TopicReader
from feedwarden.stream.topics import Topics, ensure_topics
from feedwarden.stream.web import serve_status

_BATCH_POSTS: dict[Kind | None, int] = {None: 1024, "comment": 512, "headline": 32, "image": 8}
_PROBE_EVERY = 2
_PROBE_SECONDS = 15
log = logging.getLogger(__name__)


class Worker:
    """`async with Worker(settings, engine):` enters once it is ready, and drains on leaving.

    The caller owns the engine. `run` and `stop` serve callers that must not wait for services.
    """

    def __init__(self, settings: Settings, engine: Engine) -> None:
        self._settings = settings
        self._engine = engine
        self._decider = Decider(engine, settings)
        self.topics = Topics(settings)
        self._sizes = self.topics.required(self._decider.policy.topics)
        self._outages = Outages()
        self._readers: list[TopicReader] = []
        self._loops: list[asyncio.Task[None]] = []
        self._stopping = asyncio.Event()
        self._bug: BaseException | None = None

    async def __aenter__(self) -> Self:
        self._running = asyncio.create_task(self.run())
        try:
            while self.waiting_for():
                if (await asyncio.wait([self._running], timeout=0.02))[0]:
                    break
        except BaseException:
            await self.__aexit__()
            raise
        if self._running.done():
            await self._running
        return self

    async def __aexit__(self, *_: object) -> None:
        self.stop()
        await self._running

    async def wait(self) -> None:
        """Inside `async with`: wait until the worker stops, and raise the bug that stopped it."""
        await asyncio.shield(self._running)

    def stop(self) -> None:
        """Make `run` drain and return."""
        self._stopping.set()

    def waiting_for(self) -> list[str]:
        """Why the worker is not ready. Empty when it is."""
        if self._stopping.is_set():
            return ["stopping"]
        joining = [
            f"joining the group on {each.topic}" for each in self._readers if not each.joined
        ]
        return self._outages.current() or (joining if self._readers else ["starting"])

    async def run(self) -> None:
        """Work until `stop`, waiting out every outage. Raises `SetupError`, or a bug."""
        start_at_zero()
        async with AsyncExitStack() as self._open:
            await self._open.enter_async_context(
                serve_status(self._settings.worker, self.waiting_for)
            )
            self._open.push_async_callback(self._decider.close)
            try:
                self._keep(self._start())
                await self._stopping.wait()
                seconds = 0 if self._bug else self._settings.worker.drain_seconds
                await asyncio.gather(*(reader.drain(seconds) for reader in self._readers))
            finally:
                for loop in self._loops:
                    loop.cancel()
                await asyncio.wait(self._loops)
        if self._bug:
            raise self._bug

    async def _start(self) -> None:
        settings, outlast = self._settings, self._outages.outlast
        await outlast("kafka", "starting", lambda: ensure_topics(settings, self._sizes))
        redis = open_redis(settings.redis) if settings.redis.url.get_secret_value() else None
        if redis:
            self._open.push_async_callback(redis.aclose)
        fetcher = ImageFetcher(settings.fetch)
        self._open.push_async_callback(fetcher.close)

        shadow = settings.worker.shadow is not None
        roles: list[Kind | None] = [kind for kind in KINDS if kind in settings.worker.kinds]
        roles += [] if shadow else [None]
        # A producer each, so that small records never queue behind images.
        producers = [await outlast("kafka", "starting", self._connect) for _ in roles]
        self._open.push_async_callback(_close_together, producers)

        agents: dict[str, Agent] = {}
        for kind, producer in zip(roles, producers, strict=True):
            topic = self.topics.by_kind[kind] if kind else self.topics.posts
            reader = TopicReader(topic, _BATCH_POSTS[kind], settings, self._outages, self._fail)
            alerts = AlertGroups(settings, producer, redis, self._outages)
            delivery = Delivery(self.topics, producer, alerts, self._outages)
            agents[topic] = (
                Assessor(kind, self._decider, fetcher, delivery, shadow)
                if kind
                else Router(post_reader(settings.input), delivery)
            )
            self._readers.append(reader)
            self._keep(alerts.run(urgent=reader.draining))

        app = StreamApp(agents, self._fail)
        self._open.push_async_callback(app.stop)
        await app.start()
        for kind, reader in zip(roles, self._readers, strict=True):
            self._keep(self._read(kind, partial(reader.run, app.hand_over)))
        self._keep(self._report())
        if not shadow:
            self._keep(watch_drift(settings))

    async def _connect(self) -> Producer:
        return await Producer(self._settings.kafka).__aenter__()

    async def _read(self, kind: Kind | None, read: Callable[[], Awaitable[None]]) -> None:
        """A worker that has never reached its model takes no partitions from those that have."""
        if kind:
            await self._await_model(kind)
            self._keep(self._watch_model(kind))
        await read()

    async def _watch_model(self, kind: Kind) -> None:
        """Shows an outage while there is no traffic, and a slow model before its calls time out."""
        while True:
            await asyncio.sleep(_PROBE_EVERY)
            await self._await_model(kind)

    async def _await_model(self, kind: Kind) -> None:
        async def probe() -> None:
            try:
                async with asyncio.timeout(_PROBE_SECONDS):
                    await self._engine.run(spec_of(kind), [])
            except TimeoutError:
                raise Outage(f"no answer within {_PROBE_SECONDS} s") from None

        await self._outages.outlast("triton", f"assessing {kind}s", probe)

    async def _report(self) -> None:
        while self.waiting_for():
            record_lag(self._lag())
            await asyncio.sleep(0.25)
        log.info("ready", extra={"topics": [reader.topic for reader in self._readers]})
        while True:
            record_lag(self._lag())
            await asyncio.sleep(1)

    def _lag(self) -> Lag:
        return {where: lag for reader in self._readers for where, lag in reader.lag.items()}

    def _keep(self, loop: Coroutine[Any, Any, None]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                self._fail(error)

        self._loops.append(asyncio.create_task(loop))
        self._loops[-1].add_done_callback(ended)

    def _fail(self, bug: BaseException) -> None:
        self._bug = self._bug or bug
        self.stop()


async def _close_together(producers: list[Producer]) -> None:
    await asyncio.gather(*(producer.__aexit__() for producer in producers))
