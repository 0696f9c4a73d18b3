"""Settings of the connection to Kafka and its topics."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    FilePath,
    PositiveInt,
    SecretStr,
    StringConstraints,
    model_validator,
)

from feedwarden.settings.section import Section

TopicName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._-]{1,200}$")]
_BROKER = r"\s*(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:\d{1,5})?\s*"


class KafkaSettings(Section):
    brokers: str = Field(default="127.0.0.1:9092", pattern=f"^{_BROKER}(,{_BROKER})*$")
    """Bootstrap servers as `host:port`, separated by commas."""
    group: str = Field(default="feedwarden", min_length=1)
    """The consumer group that workers share."""
    start: Literal["earliest", "latest"] = "earliest"
    """Where a new consumer group starts. `latest` skips posts from before the worker started."""
    session_timeout: float = Field(default=10, ge=1, le=30)
    """Seconds until a dead worker's partitions go to the others."""
    compression: Literal["gzip", "snappy", "lz4", "zstd"] | None = None
    """How the records that Feedwarden writes are compressed."""
    tls: bool = False
    """Connect with TLS, verifying the broker's certificate and name."""
    ca_file: FilePath | None = None
    """Certificates to trust in place of the system's."""
    cert_file: FilePath | None = None
    """A client certificate, for mutual TLS."""
    key_file: FilePath | None = None
    """Its private key, if that is not in `cert_file`."""
    sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    """The SASL mechanism to log in with."""
    username: str | None = None
    """The SASL user."""
    password: SecretStr | None = None
    """The SASL password. Prefer the variable `FEEDWARDEN_KAFKA_PASSWORD` to the file."""

    @model_validator(mode="after")
    def _security_is_complete(self) -> Self:
        if len({self.sasl is None, self.username is None, self.password is None}) > 1:
            raise ValueError("set `sasl`, `username` and `password` together")
        if (self.ca_file or self.cert_file) and not self.tls:
            raise ValueError("certificates are only used with `tls = true`")
        if self.key_file and not self.cert_file:
            raise ValueError("`key_file` needs `cert_file`")
        return self


class TopicSettings(Section):
    prefix: TopicName = "feedwarden"
    """Topics are named `<prefix>.posts`, `<prefix>.decisions` and so on."""
    posts: TopicName | None = None
    """An existing topic to read in place of `<prefix>.posts`."""
    create: bool = True
    """Create missing topics. Otherwise name them, for an administrator to create."""
    partitions: PositiveInt = 6
    """Partitions of a created topic: the most workers that can share it."""
    replication: PositiveInt | None = None
    """Replicas of a created topic. By default 3, or one on each broker if there are fewer."""
