"""Comparing what Kafka holds with what should have come out."""

from collections import defaultdict

import msgspec
from aiokafka import ConsumerRecord

from feedwarden.events.alert import Alert
from feedwarden.events.dead_letter import DeadLetter
from feedwarden.events.decision import Decision
from feedwarden.stream.topics import Topics
from feedwarden_training.soak.feed import Expected


class Audit:
    def __init__(self, topics: Topics) -> None:
        self.topics = [topics.decisions, topics.alerts, topics.dead_letters]
        self.decision_ids: defaultdict[str, set[str]] = defaultdict(set)
        """By post."""
        self.decision_records = 0
        self.alerted: set[str] = set()
        self.alert_records = 0
        self.dead_lettered: set[str] = set()

    def note(self, record: ConsumerRecord) -> None:
        decisions, alerts, _ = self.topics
        if record.topic == decisions:
            decision = msgspec.json.decode(record.value, type=Decision)
            self.decision_ids[decision.post_id].add(decision.id)
            self.decision_records += 1
        elif record.topic == alerts:
            self.alerted.update(msgspec.json.decode(record.value, type=Alert).post_ids)
            self.alert_records += 1
        else:
            letter = msgspec.json.decode(record.value, type=DeadLetter)
            self.dead_lettered.add(letter.post_id or (letter.value or b"").decode())

    def missing(self, expected: Expected) -> dict[str, set[str]]:
        return {
            "posts without a decision": expected.decided - self.decision_ids.keys(),
            "alerts missing": expected.alerted - self.alerted,
            "dead letters missing": expected.dead_lettered - self.dead_lettered,
        }

    def breaches(self, expected: Expected) -> dict[str, set[str]]:
        """Post ids, by the part of the promise that they break."""
        return self.missing(expected) | {
            "good posts dead-lettered": self.dead_lettered - expected.dead_lettered,
            "bad posts decided": self.decision_ids.keys() - expected.decided,
            "repeats with another id": {p for p, ids in self.decision_ids.items() if len(ids) > 1},
        }
