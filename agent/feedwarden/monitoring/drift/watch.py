"""Pool every worker's counts in Redis, and export what the tests find."""

import asyncio
import logging
import time
from collections import Counter
from typing import cast

import msgspec
from redis import RedisError
from redis.asyncio.client import Pipeline

from feedwarden.engines.redis import open_redis
from feedwarden.monitoring import metrics
from feedwarden.monitoring.drift.history import HOUR, History
from feedwarden.monitoring.drift.signals import Tally, is_mirror, min_change, tally
from feedwarden.settings import Settings

Histories = dict[str, History]
_log = logging.getLogger(__name__)


class DriftWatch:
    """One worker's part. The histories live in Redis, so they outlast any worker.

    While Redis is off or away, the worker goes on from its last copy with its own traffic. If
    Redis comes back empty, that copy restores it.
    """

    def __init__(self, settings: Settings) -> None:
        self._redis = open_redis(settings.redis) if settings.redis.url.get_secret_value() else None
        self._settings = settings.drift
        deployment = (settings.topics.prefix, settings.kafka.group)
        self._key = ":".join(("feedwarden:drift:1", *deployment, settings.drift.history))
        self._copy = msgspec.msgpack.encode({})
        self._counted: Tally = {}

    async def update(self, total: Tally, now: float) -> Histories:
        """Add what `total` has gained since the last call."""
        fresh = {name: total[name] - self._counted.get(name, Counter()) for name in total}
        self._counted = total

        async def share(pipe: Pipeline) -> Histories:
            stored = cast(bytes | None, await pipe.get(self._key))
            histories = self._advanced(stored or self._copy, fresh, now)
            pipe.multi()
            keep = int(4 * self._settings.half_life_days * 24 * HOUR) + 1
            pipe.set(self._key, msgspec.msgpack.encode(histories), ex=keep)
            return histories

        histories: Histories | None = None
        if self._redis:
            try:
                async with asyncio.timeout(max(self._settings.interval, 5)):
                    histories = await self._redis.transaction(
                        share, self._key, value_from_callable=True
                    )
            except (RedisError, OSError):
                metrics.REDIS_ERRORS.inc()
        if histories is None:
            histories = self._advanced(self._copy, fresh, now)
        self._copy = msgspec.msgpack.encode(histories)
        return histories

    async def close(self) -> None:
        if self._redis:
            await self._redis.aclose()

    def _advanced(self, stored: bytes, fresh: Tally, now: float) -> Histories:
        try:
            histories = msgspec.msgpack.decode(stored, type=Histories)
        except msgspec.DecodeError:
            _log.warning("the drift history in Redis is unreadable: replacing it")
            return self._advanced(self._copy, fresh, now)
        for name in histories.keys() | {name for name in fresh if fresh[name]}:
            histories.setdefault(name, History()).add(
                dict(fresh.get(name, {})), now, self._settings, min_change(name, self._settings)
            )
        return histories


def export(histories: Histories) -> None:
    for gauge in (metrics.DRIFT, metrics.DRIFT_SHARE, metrics.DRIFT_READY):
        gauge.clear()
    for name, history in histories.items():
        signal = name.split("/", 1)
        metrics.DRIFT_READY.labels(*signal).set(bool(history.findings))
        for found in history.findings:
            if not is_mirror(found.value):
                metrics.DRIFT.labels(*signal, found.value).set(found.direction)
                metrics.DRIFT_SHARE.labels(*signal, found.value, "observed").set(found.observed)
                metrics.DRIFT_SHARE.labels(*signal, found.value, "expected").set(found.expected)


async def watch_drift(settings: Settings) -> None:
    """Run until cancelled."""
    if not settings.drift.enabled:
        await asyncio.Event().wait()
    watch = DriftWatch(settings)
    try:
        while True:
            export(await watch.update(tally(), time.time()))
            await asyncio.sleep(settings.drift.interval)
    finally:
        await watch.close()
