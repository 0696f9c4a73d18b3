"""The promise: no offset is committed until Kafka has confirmed all that follows from it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from feedwarden.events.alert import Alert
from feedwarden.events.dead_letter import DeadLetter
from feedwarden.events.decision import Decision
from feedwarden.monitoring.recording import record_dead_letters, record_decisions
from feedwarden.stream.alerts import AlertGroups
from feedwarden.stream.outages import Outages
from feedwarden.stream.producer import Producer, Record
from feedwarden.stream.records import keyed
from feedwarden.stream.topics import Topics


@dataclass
class Output:
    """All that follows from some records."""

    forwarded: defaultdict[str, list[Record]] = field(default_factory=lambda: defaultdict(list))
    decisions: list[Decision] = field(default_factory=list)
    arrivals: list[float] = field(default_factory=list)
    """When each decision's post reached Kafka."""
    alerts: list[tuple[str | None, Alert]] = field(default_factory=list)
    dead_letters: list[DeadLetter] = field(default_factory=list)


@dataclass
class Delivery:
    topics: Topics
    producer: Producer
    alerts: AlertGroups
    outages: Outages

    async def settle(self, output: Output, ack: Callable[[], object]) -> None:
        """Only `ack` lets an offset be committed. A crash before it means a replay, not a loss."""
        # 1. Kafka confirms the forwarded posts, decisions and dead letters. An outage waits here.
        records = {
            **output.forwarded,
            self.topics.decisions: [keyed(each.post_id, each) for each in output.decisions],
            self.topics.dead_letters: [keyed(each.post_id, each) for each in output.dead_letters],
        }
        await self.producer.deliver(records, self.outages)
        if output.decisions:
            record_decisions(output.decisions, output.arrivals)
        record_dead_letters([each.cause for each in output.dead_letters])

        # 2. Kafka confirms the first alert of each new group, which is then marked in Redis.
        repeats = await self.alerts.announce(output.alerts) if output.alerts else []

        # 3. Kafka confirms the follow-ups that name the remaining posts, if there are any.
        # 4. `ack`. The reader commits the offsets once all earlier batches are acked too.
        self.alerts.follow_up(repeats, then=ack)
