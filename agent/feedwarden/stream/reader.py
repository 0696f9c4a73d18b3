"""Reading one topic in batches as a member of the group, and committing what is finished.

Each topic has its own member and connection. So an agent pauses by not asking for more, and a
stalled topic cannot hold up another.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from aiokafka import ConsumerRebalanceListener, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError, KafkaError

from feedwarden.monitoring import metrics
from feedwarden.settings import Settings
from feedwarden.stream.batches import Batch, Hand
from feedwarden.stream.connection import describe
from feedwarden.stream.lag import Lag, measure_lag
from feedwarden.stream.ledger import Ledger
from feedwarden.stream.member import Member
from feedwarden.stream.outages import Outages, Wait

COMMIT_SECONDS = 0.5
_REBALANCE_GRACE = 5
_LAST_COMMIT_SECONDS = 2


class TopicReader(ConsumerRebalanceListener):
    def __init__(
        self,
        topic: str,
        batch_posts: int,
        settings: Settings,
        outages: Outages,
        on_bug: Callable[[BaseException], None],
    ) -> None:
        self.topic = topic
        self.lag: Lag = {}
        self.draining = asyncio.Event()
        """Set while finished work is urgent: in a rebalance, and when stopping."""
        self._batch_posts = batch_posts
        self._batch_bytes = settings.worker.buffer_bytes / settings.worker.batches
        self._settings = settings
        # Not the end at the time of joining: by then the router may have forwarded posts.
        self._since = time.time() if settings.kafka.start == "latest" else None
        self._outages = outages
        self._stopping = False
        self._hand = Hand(settings.worker, on_bug)
        self._ledger: Ledger[TopicPartition] | None = None
        self._committed: dict[TopicPartition, int] = {}
        metrics.OVERTAKEN.labels(topic)

    @property
    def joined(self) -> bool:
        return self._ledger is not None

    @property
    def _intake(self) -> Ledger[TopicPartition] | None:
        """None from the start of a hand-back: what arrives then is left for the next owner."""
        return None if self.draining.is_set() else self._ledger

    async def run(self, hand_over: Callable[[Batch], Awaitable[None]]) -> None:
        """After an error the client's positions cannot be trusted, so a new one takes over."""
        with self._wait() as wait:
            while True:
                self._member = Member(self._settings, self._since)
                try:
                    await self._member.join(self.topic, self)
                    async with asyncio.TaskGroup() as loops:
                        loops.create_task(self._poll(hand_over, wait))
                        loops.create_task(self._commit_regularly())
                        loops.create_task(self._watch_lag())
                except* KafkaError as errors:
                    detail = describe(errors.exceptions[0])
                finally:
                    self._abandon()
                    await self._member.leave()
                await wait.pause(detail)

    async def drain(self, seconds: float) -> None:
        """Take no more batches, give those in hand `seconds` to finish, and commit."""
        self._stopping = True
        await self._hand_back(seconds)

    async def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        await self._hand_back(_REBALANCE_GRACE)

    async def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        if not self._stopping:
            self._ledger, self._committed = Ledger(), {}
            self.draining.clear()

    async def _poll(self, hand_over: Callable[[Batch], Awaitable[None]], wait: Wait) -> None:
        caught_up = 0.0
        while not self._stopping:
            if not await self._hand.has_room():
                await self._member.stay()
            elif misplaced := await self._take(hand_over):
                await self._member.reposition(misplaced)
            elif self._intake and time.monotonic() - caught_up > COMMIT_SECONDS:
                # Transaction markers and aborted records move a position without giving a record.
                self._intake.add(self._member.positions()).done = True
                caught_up = time.monotonic()
                wait.end()

    async def _take(self, hand_over: Callable[[Batch], Awaitable[None]]) -> KafkaError | None:
        """Nothing may suspend between receiving a record and entering it in the ledger."""
        taken = await self._member.take(self._batch_posts, self._batch_bytes)
        if taken.records and self._intake:
            receipt = self._intake.add(taken.positions)
            await hand_over(self._hand.hold(taken.records, taken.size, receipt))
            if taken.exhausted:
                # A batch of one post costs as much CPU as dozens of posts in a full batch.
                await self._member.linger(self._settings.worker.linger)
        return taken.misplaced

    async def _commit_regularly(self) -> None:
        while True:
            await asyncio.sleep(COMMIT_SECONDS)
            await self._commit()

    async def _commit(self) -> None:
        committed = self._committed
        finished = self._ledger.finished() if self._ledger else {}
        if offsets := {each: at for each, at in finished.items() if committed.get(each) != at}:
            # The group has moved on. Whoever has the partitions now repeats this work.
            with suppress(CommitFailedError, IllegalStateError):
                await self._member.commit(offsets)
                committed |= offsets

    async def _watch_lag(self) -> None:
        with self._wait() as wait:
            async for lag in measure_lag(self._member, self._hand, wait):
                self.lag = lag if self._ledger else {}

    async def _hand_back(self, seconds: float) -> None:
        self.draining.set()
        deadline = time.monotonic() + seconds
        while self._ledger and not self._ledger.settled() and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        with suppress(TimeoutError, KafkaError):
            await asyncio.wait_for(self._commit(), _LAST_COMMIT_SECONDS)
        self._abandon()

    def _abandon(self) -> None:
        """What is unfinished stays uncommitted, so the partitions' next owner reads it again."""
        self._ledger, self.lag = None, {}
        self._hand.abandon()

    def _wait(self) -> Wait:
        return Wait(self._outages, "kafka", f"reading {self.topic}")
