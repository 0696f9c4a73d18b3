"""Settings of images given by URL."""

from typing import Annotated

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, StringConstraints

from feedwarden.settings.section import Section

_Host = Annotated[
    str,
    StringConstraints(
        to_lower=True,
        pattern=r"^((\*\.)?[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?$",
    ),
]


class FetchSettings(Section):
    hosts: list[_Host] = []
    """The only hosts that images are fetched from: `cdn.example.com`, `*.example.com` for every
    subdomain, or `host:port`. With no port, the default ports of HTTP and HTTPS are allowed."""
    timeout: PositiveFloat = 10
    """Seconds to wait for the answer, and again for the whole image."""
    retry_seconds: NonNegativeFloat = 60
    """How long timeouts and the statuses 408, 429 and 5xx are retried."""
    connections: PositiveInt = 4
    """Downloads from one host at once."""
