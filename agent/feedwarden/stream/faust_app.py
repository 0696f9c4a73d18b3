"""The Faust app, on a consumer whose events are whole batches.

Faust's own consumer can commit past unfinished records, shares one queue limit between all topics
and spends four tasks on each record. This file holds every use of Faust's internals.
"""

import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from functools import partial
from typing import Any
from weakref import WeakSet

import faust
from faust.types import TP, EventT, StreamT
from faust.types.tuples import ConsumerMessage
from mode import Service

from feedwarden.stream.batches import Batch

Agent = Callable[[Batch, EventT], Coroutine[Any, Any, None]]
"""Calls `event.ack()` when the batch may be committed."""


class _BatchConsumer(Service):
    """As much of Faust's consumer as its conductor and streams call. Readers do the rest."""

    logger = logging.getLogger("faust")

    def __init__(self, transport: Any, **options: Any) -> None:
        super().__init__(loop=options["loop"], beacon=options["beacon"])
        self.unacked: WeakSet[ConsumerMessage] = WeakSet()
        self._unacked_messages = self.unacked

    def ack(self, message: ConsumerMessage) -> bool:
        message.acked = message.value.receipt.done = True
        return True

    def assignment(self) -> set[TP]:
        return set()

    def on_buffer_full(self, partition: TP) -> None:
        """Readers limit their batches long before a queue fills."""

    on_buffer_drop = on_buffer_full


class _AgentsOnly(faust.App.BootStrategy):
    def server(self) -> Iterable[Service]:
        return [self.app.consumer, *self.agents()]


class StreamApp(faust.App):
    """Runs an agent on each topic. Create it inside the running loop."""

    BootStrategy = _AgentsOnly
    logger = logging.getLogger("faust")

    def __init__(
        self, agents: Mapping[str, Agent], on_bug: Callable[[BaseException], None]
    ) -> None:
        super().__init__("feedwarden", value_serializer="raw", topic_allow_declare=False)
        self.transport.Consumer = _BatchConsumer
        self._on_bug = on_bug
        self._topic_names = list(agents)
        for topic, agent in agents.items():
            self.agent(self.topic(topic), name=topic)(_actor(agent))

    def _create_directories(self) -> None:
        """There are no tables, so the working folder need not be writable."""

    async def _on_agent_error(self, agent: object, error: BaseException) -> None:
        """Faust would restart the agent, and the batch that it held would never finish."""
        self._on_bug(error)

    async def on_started(self) -> None:
        await self.topics.on_partitions_assigned({TP(topic, 0) for topic in self._topic_names})
        self.flow_control.resume()

    async def hand_over(self, batch: Batch) -> None:
        """A batch spans partitions, so all of a topic's events pass as partition 0."""
        topic, generation = batch.topic, self.consumer_generation_id
        await self.topics.on_message(
            ConsumerMessage(topic, 0, 0, 0, 0, None, None, batch, None, generation_id=generation)
        )


def _actor(agent: Agent) -> Callable[[StreamT], Awaitable[None]]:
    async def actor(stream: StreamT) -> None:
        async for event in stream.noack().events():
            batch: Batch = event.value
            batch.spawn(agent(batch, event)).add_done_callback(partial(_release, batch))

    return actor


def _release(batch: Batch, _: object) -> None:
    batch.release()
