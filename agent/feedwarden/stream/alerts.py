"""Grouping the alerts of identical posts.

A group's first alert is written at once. Repeats are gathered into follow-ups, and their offsets
wait for those. So Redis only decides how soon an alert is written, never whether it is.
"""

import asyncio
import hashlib
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace
from redis.asyncio import Redis
from redis.asyncio.client import Pipeline
from redis.exceptions import RedisError

from feedwarden.events.alert import Alert
from feedwarden.monitoring import metrics
from feedwarden.monitoring.recording import record_alerts
from feedwarden.settings import Settings
from feedwarden.stream.outages import Outages
from feedwarden.stream.producer import Producer, Record
from feedwarden.stream.records import keyed
from feedwarden.stream.topics import Topics

_MAX_ID_BYTES = 128 * 2**10
_MAX_REMEMBERED = 20_000
_REDIS_REST_SECONDS = 2


@dataclass
class Group:
    topic: str
    first: Alert
    post_ids: dict[str, None]

    @property
    def name(self) -> str:
        return f"{self.topic}:{self.first.group}"


class AlertGroups:
    def __init__(
        self, settings: Settings, producer: Producer, redis: Redis | None, outages: Outages
    ) -> None:
        self._default_topic = Topics(settings).alerts
        self._window = settings.worker.alert_window
        self._interval = settings.worker.alert_interval
        self._redis_timeout = settings.redis.timeout
        self._producer = producer
        self._redis = redis
        self._redis_rests_until = 0.0
        self._outages = outages
        self._seen: OrderedDict[str, tuple[float, int]] = OrderedDict()
        """When this worker last met a group, and its size: all there is while Redis is away."""
        self._repeats: dict[str, Group] = {}
        self._acks: list[Callable[[], object]] = []
        self._pending = asyncio.Event()

    async def announce(self, alerts: Sequence[tuple[str | None, Alert]]) -> list[Group]:
        """Deliver the alerts of new groups, and return the others, for `follow_up`."""
        groups: dict[str, Group] = {}
        _merge(groups, (Group(t or self._default_topic, a, {a.post_id: None}) for t, a in alerts))
        unseen = [group for group in groups.values() if not self._remember(group)]
        marks = await self._ask(unseen, 1, lambda redis, g: redis.exists(_key(g, "alerted")))
        new = [group for group, mark in zip(unseen, marks, strict=True) if mark != 1]
        await self._deliver(new)
        for group in new:
            del groups[group.name]
        return list(groups.values())

    def follow_up(self, repeats: list[Group], then: Callable[[], object]) -> None:
        """Call `then` once Kafka has confirmed alerts that name all these posts."""
        if not repeats:
            then()
            return
        _merge(self._repeats, repeats)
        self._acks.append(then)
        self._pending.set()

    async def run(self, urgent: asyncio.Event) -> None:
        """Write follow-ups, without the usual wait while `urgent` is set."""
        while True:
            await self._pending.wait()
            with suppress(TimeoutError):
                await asyncio.wait_for(urgent.wait(), self._interval)
            self._pending.clear()
            repeats, acks = self._repeats, self._acks
            self._repeats, self._acks = {}, []
            await self._deliver(list(repeats.values()))
            for ack in acks:
                ack()

    async def _deliver(self, groups: list[Group]) -> None:
        if not groups:
            return
        sizes = await self._ask(groups, 3, self._count)
        records: defaultdict[str, list[Record]] = defaultdict(list)
        written = []
        for group, shared in zip(groups, sizes, strict=True):
            _, own = self._seen.get(group.name, (0, 0))
            count = max(shared if isinstance(shared, int) else own, len(group.post_ids))
            for alert in _alerts(group, count):
                records[group.topic].append(keyed(alert.post_id, alert))
                written.append(alert)
        await self._producer.deliver(records, self._outages)
        record_alerts(written)
        await self._ask(groups, 1, lambda redis, g: redis.set(_key(g, "alerted"), 1, self._window))

    def _count(self, redis: Pipeline, group: Group) -> None:
        """A set, so that a replayed post is counted once."""
        posts = _key(group, "posts")
        redis.sadd(posts, *group.post_ids)
        redis.expire(posts, self._window)
        redis.scard(posts)

    def _remember(self, group: Group) -> bool:
        """Note the posts, and say whether this worker has met the group within the window."""
        now = time.monotonic()
        last, size = self._seen.pop(group.name, (0, 0))
        if now - last > self._window:
            size = 0
        self._seen[group.name] = (now, size + len(group.post_ids))
        if len(self._seen) > _MAX_REMEMBERED:
            self._seen.popitem(last=False)
        return size > 0

    async def _ask(
        self, groups: list[Group], commands: int, queue: Callable[[Pipeline, Group], object]
    ) -> Sequence[object]:
        """The answer to each group's last command, or anything else where Redis fails."""
        if groups and self._redis and time.monotonic() >= self._redis_rests_until:
            try:
                async with asyncio.timeout(self._redis_timeout):
                    pipeline = self._redis.pipeline(transaction=False)
                    for group in groups:
                        queue(pipeline, group)
                    return (await pipeline.execute(raise_on_error=False))[commands - 1 :: commands]
            except (RedisError, OSError):
                metrics.REDIS_ERRORS.inc()
                self._redis_rests_until = time.monotonic() + _REDIS_REST_SECONDS
        return [None] * len(groups)


def _key(group: Group, part: str) -> str:
    return f"feedwarden:alerts:{group.name}:{part}"


def _merge(into: dict[str, Group], groups: Iterable[Group]) -> None:
    for group in groups:
        into.setdefault(group.name, group).post_ids |= group.post_ids


def _alerts(group: Group, count: int) -> Iterator[Alert]:
    """As many records as it takes to name every post. Different lists get different ids."""
    lists: list[list[str]] = [[]]
    size = 0
    for post_id in group.post_ids:
        if size > _MAX_ID_BYTES:
            lists.append([])
            size = 0
        lists[-1].append(post_id)
        size += len(post_id.encode()) + 3
    first = group.first
    for post_ids in lists:
        alert_id = first.id
        if post_ids != [first.post_id]:
            alert_id = hashlib.sha256(repr((first.id, post_ids)).encode()).hexdigest()[:32]
        yield replace(first, id=alert_id, count=count, post_ids=post_ids)
