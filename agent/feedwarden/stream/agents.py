"""The router, and the agent of each kind of post."""

import asyncio
import base64
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial

from aiokafka import ConsumerRecord
from faust.types import EventT
from msgspec.structs import replace

from feedwarden.budget import Budget
from feedwarden.errors import BadPost
from feedwarden.events.post import Kind, Post, read_post
from feedwarden.inputs.mapping import PostReader
from feedwarden.monitoring import metrics
from feedwarden.pipelines.decider import Decider
from feedwarden.pipelines.fetch import ImageFetcher, is_inline
from feedwarden.stream.batches import Batch
from feedwarden.stream.delivery import Delivery, Output
from feedwarden.stream.portions import Portions
from feedwarden.stream.producer import Record
from feedwarden.stream.records import arrival, dead_letter, is_ours, post_record, too_large_for
from feedwarden.stream.topics import KAFKA_DEFAULT_BYTES

_WAITING_BYTES = 32 * 2**20
_TASK_BYTES = 6 * 2**10
_DOWNLOADED_AT_ONCE = 8


class _Stopwatch:
    def __init__(self, agent: str, batch: Batch) -> None:
        metrics.BATCH_POSTS.labels(agent).observe(len(batch.records))
        self._agent, self._last = agent, batch.read_at

    def lap(self, stage: str) -> None:
        now = time.monotonic()
        metrics.STAGE_SECONDS.labels(self._agent, stage).observe(now - self._last)
        self._last = now


class Router:
    """Forwards each post of the mixed topic, in Feedwarden's own shape, to its kind's topic."""

    def __init__(self, read: PostReader, delivery: Delivery) -> None:
        self._read = read
        self._delivery = delivery

    async def __call__(self, batch: Batch, event: EventT) -> None:
        delivery, output, stopwatch = self._delivery, Output(), _Stopwatch("router", batch)
        for record, topic, copy in self._sort_out(batch.records, output):
            # Waiting for the topic's limit to be raised would hold up every other post.
            write = partial(delivery.producer.write_if_it_fits, topic, copy)
            if not await delivery.outages.outlast("kafka", "writing", write):
                fault = too_large_for(topic)
                output.dead_letters.append(dead_letter(record, fault, self._post(record)))
        await delivery.settle(output, event.ack)
        stopwatch.lap("produce")

    def _post(self, record: ConsumerRecord) -> Post | None:
        return (read_post if is_ours(record) else self._read)(record.value, None)

    def _sort_out(
        self, records: list[ConsumerRecord], output: Output
    ) -> list[tuple[ConsumerRecord, str, Record]]:
        """Fill `output`, and give back the copies that a topic may be too small for."""
        topics, large = self._delivery.topics.by_kind, []
        for record in records:
            try:
                post = self._post(record)
            except BadPost as fault:
                output.dead_letters.append(dead_letter(record, fault))
                continue
            if post is None:
                metrics.SKIPPED.inc()
                continue
            topic, copy = topics[post.kind], post_record(post, record)
            if len(copy[1]) <= KAFKA_DEFAULT_BYTES:
                output.forwarded[topic].append(copy)
            else:
                large.append((record, topic, copy))
        return large


class Assessor:
    """Decides the posts of one kind's topic. In shadow it writes nothing but the decisions."""

    def __init__(
        self, kind: Kind, decider: Decider, fetcher: ImageFetcher, delivery: Delivery, shadow: bool
    ) -> None:
        self._kind = kind
        self._portions = Portions(kind, decider, delivery.outages)
        self._fetcher = fetcher
        self._delivery = delivery
        self._shadow = shadow
        self._waiting = Budget(_WAITING_BYTES)
        self._downloaded = asyncio.Semaphore(_DOWNLOADED_AT_ONCE)

    async def __call__(self, batch: Batch, event: EventT) -> None:
        output, stopwatch = Output(), _Stopwatch(self._kind, batch)
        records, posts = [], []
        for record in batch.records:
            try:
                post = read_post(record.value, self._kind)
            except BadPost as fault:
                self._refuse(output, record, fault)
                continue
            if post.image and not is_inline(post.image):
                await self._set_aside(batch, event, record, post)
            else:
                records.append(record)
                posts.append(post)
        await self._decide(output, records, posts)
        stopwatch.lap("decide")
        await self._delivery.settle(output, event.ack)
        stopwatch.lap("produce")

    async def _set_aside(
        self, batch: Batch, event: EventT, record: ConsumerRecord, post: Post
    ) -> None:
        """A post with a URL goes on alone, so a slow host holds up no other. It owes an ack too."""
        size = 2 * len(record.value) + _TASK_BYTES
        await self._waiting.take(size)
        event.message.incref()
        task = batch.spawn(self._download_and_settle(event, record, post))
        task.add_done_callback(lambda _: self._waiting.give(size))

    async def _download_and_settle(self, event: EventT, record: ConsumerRecord, post: Post) -> None:
        output = Output()
        async with AsyncExitStack() as held:
            try:
                content = await held.enter_async_context(self._fetcher.download(post.image or ""))
            except BadPost as fault:
                self._refuse(output, record, fault, post)
            else:
                async with self._downloaded:
                    inline = "data:;base64," + base64.b64encode(content).decode()
                    await self._decide(output, [record], [replace(post, image=inline)])
                del content, inline
        await self._delivery.settle(output, event.ack)

    async def _decide(
        self, output: Output, records: Sequence[ConsumerRecord], posts: Sequence[Post]
    ) -> None:
        rulings = await self._portions.decide(posts)
        for record, post, ruling in zip(records, posts, rulings, strict=True):
            if isinstance(ruling, BadPost):
                self._refuse(output, record, ruling, post)
                continue
            output.decisions.append(ruling.decision)
            output.arrivals.append(arrival(record))
            if not self._shadow:
                output.alerts += ruling.alerts

    def _refuse(
        self, output: Output, record: ConsumerRecord, fault: BadPost, post: Post | None = None
    ) -> None:
        if self._shadow:
            metrics.SHADOW_REFUSALS.labels(fault.cause).inc()
        else:
            output.dead_letters.append(dead_letter(record, fault, post))
