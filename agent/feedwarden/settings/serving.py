"""Settings of the models and the services that run and cache them."""

from pathlib import Path
from typing import Literal

from pydantic import DirectoryPath, FilePath, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr

from feedwarden.settings.section import Section


class ModelSettings(Section):
    bundles: dict[Literal["comment", "headline", "comet", "image"], DirectoryPath] = {}
    """Bundles to use in place of the shipped ones, by model. Read where the models run."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where `score` and the library compute. On Triton, `cuda` refuses to load without a GPU."""
    threads: NonNegativeInt = 0
    """Threads per model. 0 uses every core the process may run on."""
    shortcuts: bool = True
    """False gives the comment model's slow reference: full precision, every tier for every text."""
    deadline: PositiveFloat = 120
    """On Triton, seconds that a model may take over a batch before it counts as hung."""

    def bundle_of(self, model: str) -> Path | None:
        return next((path for name, path in self.bundles.items() if name == model), None)


class TritonSettings(Section):
    url: str = "127.0.0.1:8001"
    """The gRPC address. Calls are spread over all the addresses that it resolves to."""
    timeout: PositiveFloat = 120
    """Seconds before a call counts as an outage and is retried."""
    tls: bool = False
    """Connect with TLS."""
    ca_file: FilePath | None = None
    """Certificates to trust in place of the default ones."""
    cert_file: FilePath | None = None
    """A client certificate, for mutual TLS."""
    key_file: FilePath | None = None
    """Its private key."""


class RedisSettings(Section):
    url: SecretStr = SecretStr("redis://127.0.0.1:6379")
    """Use `rediss://` for TLS. Empty turns Redis off."""
    password: SecretStr | None = None
    """The password, if it is not in the URL."""
    ca_file: Path | None = None
    """Certificates to trust in place of the system's."""
    timeout: PositiveFloat = 0.5
    """Seconds to wait for Redis before going on without it."""
    ttl: PositiveInt = 7 * 24 * 3600
    """Seconds that a cached result is kept."""
