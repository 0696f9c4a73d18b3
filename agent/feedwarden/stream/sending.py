"""Producing posts from a file or a program."""

import asyncio
import threading
from collections.abc import Callable, Iterable

from feedwarden.events.post import MAX_POST_BYTES, Post
from feedwarden.settings import Settings
from feedwarden.stream.producer import Producer, Record
from feedwarden.stream.records import post_record
from feedwarden.stream.topics import Topics, ensure_topics

_BATCH_POSTS = 2000
_BATCH_BYTES = 4 * 2**20


class Sender:
    """`async with Sender(settings) as sender:` creates the input topic if it is missing.

    Unlike the worker it does not wait out an outage: it raises `Outage`.
    """

    def __init__(self, settings: Settings, topic: str | None = None) -> None:
        self._settings = settings
        self.topic = topic or Topics(settings).posts
        self.sent = 0
        """Records that Kafka has confirmed."""

    async def __aenter__(self) -> "Sender":
        await ensure_topics(self._settings, {self.topic: MAX_POST_BYTES})
        self._producer = await Producer(self._settings.kafka).__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._producer.__aexit__()

    async def send(self, posts: Iterable[Post | bytes]) -> None:
        """Return once Kafka has them all. Bytes are sent as they are, with no key."""
        batch: list[Record] = []
        size = 0
        for post in posts:
            batch.append(_record(post))
            size += len(batch[-1][1])
            if len(batch) >= _BATCH_POSTS or size >= _BATCH_BYTES:
                await self._write(batch)
                batch, size = [], 0
        await self._write(batch)

    async def send_as_read(self, posts: Iterable[Post | bytes]) -> None:
        """`send` for a source that may block, such as a pipe: no post waits for the next one."""
        loop, arrived = asyncio.get_running_loop(), asyncio.Event()
        backlog = _Backlog(lambda: loop.call_soon_threadsafe(arrived.set))
        threading.Thread(target=backlog.fill, args=(posts,), daemon=True).start()
        while True:
            await arrived.wait()
            arrived.clear()
            batch, ended = backlog.take()
            await self._write(batch)
            if ended:
                break
        if backlog.error:
            raise backlog.error

    async def _write(self, batch: list[Record]) -> None:
        await self._producer.write({self.topic: batch})
        self.sent += len(batch)


class _Backlog:
    """Filled by a thread, which waits while a full batch is untaken."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self._wake = wake
        self._changed = threading.Condition()
        self._records: list[Record] = []
        self._size = 0
        self._ended = False
        self.error: Exception | None = None

    def fill(self, posts: Iterable[Post | bytes]) -> None:
        try:
            for record in map(_record, posts):
                with self._changed:
                    self._records.append(record)
                    self._size += len(record[1])
                    if len(self._records) == 1:
                        self._wake()
                    while len(self._records) >= _BATCH_POSTS or self._size >= _BATCH_BYTES:
                        self._changed.wait()
        except Exception as error:
            self.error = error
        with self._changed:
            self._ended = True
            self._wake()

    def take(self) -> tuple[list[Record], bool]:
        with self._changed:
            records, self._records, self._size = self._records, [], 0
            self._changed.notify()
            return records, self._ended


def _record(post: Post | bytes) -> Record:
    return post_record(post) if isinstance(post, Post) else (None, post, [])
