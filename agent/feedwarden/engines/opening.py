"""Put an engine together from the settings."""

from feedwarden.engines.batching import BatchingEngine
from feedwarden.engines.contract import Engine
from feedwarden.settings import Settings


def open_engine(settings: Settings, remote: bool) -> Engine:
    """Triton behind the Redis cache, or else models in this process. Call it in the event loop."""
    if not remote:
        from feedwarden.engines.local import LocalEngine

        return BatchingEngine(LocalEngine(settings))

    from feedwarden.engines.caching import CachingEngine
    from feedwarden.engines.store import Store
    from feedwarden.engines.triton import TritonEngine

    engine = BatchingEngine(TritonEngine(settings.triton))
    cached = settings.redis.url.get_secret_value()
    return CachingEngine(engine, Store(settings.redis)) if cached else engine
