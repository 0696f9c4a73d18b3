"""Keep costly results in Redis, by exact item and model version."""

import asyncio
import hashlib
import time
from collections.abc import Sequence
from typing import Any

from msgspec import msgpack

import feedwarden
from feedwarden.engines.contract import Engine
from feedwarden.engines.store import Store
from feedwarden.models.contract import Answer, Item, ModelSpec, Refusal, Result
from feedwarden.monitoring.metrics import CACHE_LOOKUPS

VERSION_SECONDS = 1.0
"""How long a model's version is trusted. After a rollout, hits end within this time."""

_Computation = asyncio.Task[dict[str, tuple[str, Any]]]
"""Gives, by item digest, the version that answered and its result."""


class CachingEngine:
    def __init__(self, engine: Engine, store: Store) -> None:
        self._engine = engine
        self._store = store
        self._versions: dict[str, tuple[str, float]] = {}
        self._running: dict[str, _Computation] = {}

    async def run(self, model: ModelSpec[Item, Result], items: Sequence[Item]) -> Answer[Result]:
        if not (model.cached and items):
            return await self._ask(model, items)
        version = await self._version(model)
        digests = [hashlib.sha256(msgpack.encode(item)).hexdigest()[:32] for item in items]
        by_digest = dict(zip(digests, items, strict=True))
        mine = {
            key: item for key, item in by_digest.items() if _key(version, key) not in self._running
        }
        if mine:
            task = asyncio.create_task(self._look_up_or_compute(model, version, mine))
            self._running |= {_key(version, key): task for key in mine}
        CACHE_LOOKUPS.labels(model.name, "hit").inc(len(items) - len(mine))
        tasks = {self._running[_key(version, key)] for key in by_digest}
        # Shielded, because other callers may be waiting for the same computation.
        parts = await asyncio.shield(asyncio.gather(*tasks))
        found = {key: value for part in parts for key, value in part.items()}
        versions = {found[key][0] for key in by_digest}
        if len(versions) > 1:
            return await self._ask(model, items)
        return Answer(versions.pop(), [found[key][1] for key in digests])

    async def close(self) -> None:
        for task in self._running.values():
            task.cancel()
        await self._store.close()
        await self._engine.close()

    async def _look_up_or_compute(
        self, model: ModelSpec[Item, Result], version: str, items: dict[str, Item]
    ) -> dict[str, tuple[str, Any]]:
        keys = {digest: _key(version, digest) for digest in items}
        try:
            stored = await self._store.get(list(keys.values()))
            found: dict[str, tuple[str, Any]] = {
                digest: (version, msgpack.decode(stored[key], type=model.result))
                for digest, key in keys.items()
                if key in stored
            }
            missing = [digest for digest in items if digest not in found]
            CACHE_LOOKUPS.labels(model.name, "hit").inc(len(found))
            CACHE_LOOKUPS.labels(model.name, "miss").inc(len(missing))
            if not missing:
                return found
            answer = await self._ask(model, [items[digest] for digest in missing])
            fresh = dict(zip(missing, answer.results, strict=True))
            await self._store.put(
                {
                    _key(answer.version, digest): msgpack.encode(result)
                    for digest, result in fresh.items()
                    if not isinstance(result, Refusal)
                }
            )
            return found | {digest: (answer.version, result) for digest, result in fresh.items()}
        finally:
            for key in keys.values():
                del self._running[key]

    async def _version(self, model: ModelSpec[Item, Result]) -> str:
        version, heard = self._versions.get(model.name, ("", -VERSION_SECONDS))
        fresh = time.monotonic() - heard < VERSION_SECONDS
        return version if fresh else (await self._ask(model, [])).version

    async def _ask(self, model: ModelSpec[Item, Result], items: Sequence[Item]) -> Answer[Result]:
        answer = await self._engine.run(model, items)
        self._versions[model.name] = (answer.version, time.monotonic())
        return answer


def _key(version: str, digest: str) -> str:
    return f"feedwarden:{feedwarden.__version__}:{version}:{digest}"
