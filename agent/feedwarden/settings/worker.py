"""Settings of the stream worker."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from feedwarden.events.post import KINDS, Kind
from feedwarden.settings.kafka import TopicName
from feedwarden.settings.section import Section


class WorkerSettings(Section):
    host: str = "127.0.0.1"
    """The address of `/metrics`, `/healthz` and `/readyz`."""
    port: int = Field(default=9464, ge=0, le=65535)
    """Their port."""
    kinds: frozenset[Kind] = Field(default=frozenset(KINDS), min_length=1)
    """The kinds of post that this worker assesses. Every worker routes all kinds."""
    batches: PositiveInt = 4
    """Batches that each agent works on at once."""
    buffer_bytes: PositiveInt = 8 * 2**20
    """An agent takes no further batch while it holds this many bytes of posts."""
    linger: float = Field(default=0.01, ge=0, le=1)
    """Seconds that an agent lets posts gather after a batch that was not full."""
    drain_seconds: PositiveFloat = 20
    """How long a stopping worker goes on with the posts it holds. It is gone 5 s after that."""
    alert_interval: PositiveFloat = 10
    """Seconds for which repeats of an alert are gathered into one follow-up."""
    alert_window: PositiveInt = 3600
    """Seconds without a repeat after which a group of alerts is forgotten."""
    shadow: TopicName | None = None
    """Run as the candidate of this name: only write decisions, to `<prefix>.decisions.<name>`."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """`debug` adds the warnings of the Kafka client."""
