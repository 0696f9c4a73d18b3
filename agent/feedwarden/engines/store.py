"""Bytes in Redis, where any fault is only a miss."""

import hashlib
import logging
import time
from collections.abc import Mapping, Sequence
from typing import Any

from redis.exceptions import RedisError

from feedwarden.engines.redis import open_redis
from feedwarden.monitoring.metrics import REDIS_ERRORS
from feedwarden.settings.serving import RedisSettings

log = logging.getLogger(__name__)
REST_SECONDS = 5
"""How long Redis is left alone after a failure, so that each batch does not wait for it."""
_SEAL_BYTES = 8


class Store:
    def __init__(self, settings: RedisSettings) -> None:
        self._client = open_redis(settings)
        self._ttl = settings.ttl
        self._rest_until = 0.0

    async def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """The values that are present and intact."""
        replies = await self._send([("MGET", *keys)] if keys else [])
        return {
            key: value[_SEAL_BYTES:]
            for key, value in zip(keys, replies[0] if replies else (), strict=False)
            if value and value[:_SEAL_BYTES] == _seal(key, value[_SEAL_BYTES:])
        }

    async def put(self, values: Mapping[str, bytes]) -> None:
        await self._send(
            [
                ("SET", key, _seal(key, value) + value, "EX", self._ttl)
                for key, value in values.items()
            ]
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def _send(self, commands: Sequence[tuple[Any, ...]]) -> list[Any]:
        if not commands or time.monotonic() < self._rest_until:
            return []
        pipeline = self._client.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        try:
            replies: list[Any] = await pipeline.execute()
        except (RedisError, OSError) as error:
            REDIS_ERRORS.inc()
            if not self._rest_until:
                log.warning("going on without the Redis cache: %s", type(error).__name__)
            self._rest_until = time.monotonic() + REST_SECONDS
            return []
        self._rest_until = 0.0
        return replies


def _seal(key: str, value: bytes) -> bytes:
    """Ties a value to its key: garbage that happens to decode must not become a verdict."""
    return hashlib.sha256(key.encode() + value).digest()[:_SEAL_BYTES]
