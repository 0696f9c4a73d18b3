"""Settings of the connection to Kafka and its topics."""

from feedwarden.settings.section import Section


class KafkaSettings(Section):
    brokers: str = "127.0.0.1:9092"
    """Bootstrap servers, separated by commas."""
    group: str = "feedwarden"
    """The consumer group that workers share."""


class TopicSettings(Section):
    prefix: str = "feedwarden"
    """Topics are named `<prefix>.posts`, `<prefix>.decisions` and so on."""
