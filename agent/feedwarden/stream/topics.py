"""The topics' names, and creating the missing ones."""

import asyncio
from collections.abc import Iterable, Mapping

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import NoError, TopicAlreadyExistsError, for_code

from feedwarden.errors import Outage, SetupError
from feedwarden.events.post import KINDS, MAX_POST_BYTES, Kind
from feedwarden.settings import Settings
from feedwarden.settings.kafka import TopicSettings
from feedwarden.stream.connection import admin_client

KAFKA_DEFAULT_BYTES = 1_000_000
"""A record of this size fits a topic with Kafka's default limit."""
_OVERHEAD = 2**20


class Topics:
    def __init__(self, settings: Settings) -> None:
        prefix, shadow = settings.topics.prefix, settings.worker.shadow
        self.posts = settings.topics.posts or f"{prefix}.posts"
        self.by_kind: dict[Kind, str] = {kind: f"{prefix}.{kind}s" for kind in KINDS}
        self.decisions = f"{prefix}.decisions.{shadow}" if shadow else f"{prefix}.decisions"
        self.alerts = f"{prefix}.alerts"
        self.dead_letters = f"{prefix}.dead-letters"
        self._shadow = shadow
        if self.posts in (*self.by_kind.values(), self.decisions, self.alerts, self.dead_letters):
            raise SetupError(f"`topics.posts` cannot be {self.posts}, which Feedwarden writes")

    def required(self, downstream: Iterable[str] = ()) -> dict[str, int]:
        """Each topic that a worker uses, with the size of record that it should accept."""
        inputs = [*self.by_kind.values(), *([] if self._shadow else [self.posts])]
        outputs = [self.decisions]
        if not self._shadow:
            outputs += [self.alerts, self.dead_letters, *downstream]
        if loops := sorted({*inputs} & {*outputs}):
            raise SetupError(f"the policy sends alerts to {loops[0]}, which is read for posts")
        sizes = dict.fromkeys(inputs + outputs, KAFKA_DEFAULT_BYTES)
        return sizes | {
            t: MAX_POST_BYTES for t in (self.posts, self.by_kind["image"]) if t in sizes
        }


async def ensure_topics(settings: Settings, sizes: Mapping[str, int]) -> None:
    """Create those that are missing, or raise `SetupError` with the commands that would."""
    async with admin_client(settings.kafka) as admin:
        missing = await missing_topics(admin, settings.topics, sizes)
        if not missing:
            return
        await create_topics(admin, settings, missing)
        # Brokers learn of a new topic a moment after the controller has answered.
        for _ in range(100):
            if not await missing_topics(admin, settings.topics, sizes):
                return
            await asyncio.sleep(0.1)
        raise Outage("Kafka does not list the new topics; this user may lack Describe on them")


async def missing_topics(
    admin: AIOKafkaAdminClient, settings: TopicSettings, sizes: Mapping[str, int]
) -> list[NewTopic]:
    # Asking about a topic by name would make many brokers create it, with their own defaults.
    existing = set(await admin.list_topics())
    replication = settings.replication or min(3, len((await admin.describe_cluster())["brokers"]))
    return [
        NewTopic(
            name,
            settings.partitions,
            replication,
            topic_configs={
                "max.message.bytes": str(size + _OVERHEAD),
                "min.insync.replicas": str(max(1, replication - 1)),
            },
        )
        for name, size in sizes.items()
        if name not in existing
    ]


async def create_topics(
    admin: AIOKafkaAdminClient, settings: Settings, topics: list[NewTopic], dry_run: bool = False
) -> None:
    if not settings.topics.create:
        raise SetupError(_instructions(settings, topics, "`topics.create` is off"))
    response = await admin.create_topics(topics, validate_only=dry_run)
    refusals = {
        name: message or for_code(code).__name__
        for name, code, message in response.topic_errors
        if for_code(code) not in (NoError, TopicAlreadyExistsError)
    }
    if refusals:
        refused = [topic for topic in topics if topic.name in refusals]
        reason = f"Kafka refuses to create them ({next(iter(refusals.values()))})"
        raise SetupError(_instructions(settings, refused, reason))


def _instructions(settings: Settings, topics: list[NewTopic], reason: str) -> str:
    commands = (
        f"  kafka-topics.sh --bootstrap-server {settings.kafka.brokers} --create"
        f" --topic {topic.name} --partitions {topic.num_partitions}"
        f" --replication-factor {topic.replication_factor}"
        + "".join(f" --config {key}={value}" for key, value in topic.topic_configs.items())
        for topic in topics
    )
    return "\n".join([f"topics are missing and {reason}. An administrator can run:", *commands])


async def size_warnings(admin: AIOKafkaAdminClient, sizes: Mapping[str, int]) -> list[str]:
    """For existing topics that would refuse a valid record. Unreadable settings are passed over."""
    key = "max.message.bytes"
    resources = [ConfigResource(ConfigResourceType.TOPIC, name, {key: None}) for name in sizes]
    return [
        f"{name} takes records of {limit} bytes, and may be sent {sizes[name]}. To raise that: "
        f"kafka-configs.sh --alter --topic {name} --add-config {key}={sizes[name] + _OVERHEAD}"
        for response in await admin.describe_configs(resources)
        for *_, name, entries in response.resources
        for _, limit, *_ in entries
        if int(limit) < sizes[name]
    ]
