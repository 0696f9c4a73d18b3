"""The connection to Redis."""

from typing import Any

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from feedwarden.errors import SetupError
from feedwarden.settings.serving import RedisSettings


def open_redis(settings: RedisSettings) -> Redis:
    """A client that gives up quickly: all that Redis holds can be done without."""
    url = settings.url.get_secret_value()
    trust: dict[str, Any] = (
        {"ssl_ca_certs": settings.ca_file} if url.startswith("rediss://") else {}
    )
    try:
        client: Redis = Redis.from_url(
            url,
            password=settings.password and settings.password.get_secret_value(),
            socket_timeout=settings.timeout,
            socket_connect_timeout=settings.timeout,
            # One retry replaces a pooled connection that the server has closed.
            retry=Retry(NoBackoff(), 1),
            **trust,
        )
    except ValueError:
        raise SetupError(
            "redis.url must look like redis://host:port or rediss://host:port"
        ) from None
    return client
