"""A limit on the bytes that concurrent tasks hold."""

import asyncio


class Budget:
    """Served in order. One claim above the whole limit is let through alone."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._used = 0
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    async def take(self, size: int) -> None:
        async with self._queue:
            while self._used and self._used + size > self._limit:
                self._freed.clear()
                await self._freed.wait()
            self._used += size

    def give(self, size: int) -> None:
        self._used -= size
        self._freed.set()
