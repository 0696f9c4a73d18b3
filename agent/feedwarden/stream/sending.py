"""Producing posts from a file or a program."""

import asyncio
from collections.abc import Iterable

from feedwarden.events.post import MAX_POST_BYTES, Post
from feedwarden.read_ahead import read_ahead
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
            size += _size(batch[-1])
            if len(batch) >= _BATCH_POSTS or size >= _BATCH_BYTES:
                await self._write(batch)
                batch, size = [], 0
        await self._write(batch)

    def send_as_read(self, posts: Iterable[Post | bytes], runner: asyncio.Runner) -> None:
        """All of a send, from a source that may block, such as a pipe: no post waits for the next.

        It waits for the source outside the event loop, where Ctrl-C can interrupt it.
        """
        runner.run(self.__aenter__())
        try:
            for batch in read_ahead(map(_record, posts), _size, _BATCH_POSTS, _BATCH_BYTES):
                runner.run(self._write(batch))
        finally:
            runner.run(self.__aexit__())

    async def _write(self, batch: list[Record]) -> None:
        await self._producer.write({self.topic: batch})
        self.sent += len(batch)


def _size(record: Record) -> int:
    return len(record[1])


def _record(post: Post | bytes) -> Record:
    return post_record(post) if isinstance(post, Post) else (None, post, [])
