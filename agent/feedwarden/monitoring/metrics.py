"""Every metric that a worker exports. Labels are bounded, and never hold a post's text."""

from prometheus_client import Counter, Histogram

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)

MODEL_SECONDS = Histogram(
    "feedwarden_model_seconds", "Time of one call to a model.", ["model"], buckets=_SECONDS
)
MODEL_BATCH_ITEMS = Histogram(
    "feedwarden_model_batch_items",
    "Items in one call to a model.",
    ["model"],
    buckets=(1, 2, 4, 8, 16, 32, 64, 128, 256, 512),
)
CACHE_LOOKUPS = Counter(
    "feedwarden_cache_lookups", "Cache look-ups, by result: hit or miss.", ["model", "result"]
)
REDIS_ERRORS = Counter("feedwarden_redis_errors", "Calls to Redis that failed or timed out.")
