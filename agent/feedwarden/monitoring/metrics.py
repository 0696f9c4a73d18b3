"""Every metric that a worker exports. Labels are bounded, and never hold a post's text."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

from feedwarden.monitoring.bulk_histogram import BulkHistogram

disable_created_metrics()

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512)

DECISIONS = Counter("feedwarden_decisions", "Decisions written.", ["kind", "action"])
LABELS = Counter(
    "feedwarden_labels",
    "Labels given. `none` where a task was not assessed or the model abstained.",
    ["kind", "task", "label"],
)
SCORES = BulkHistogram(
    "feedwarden_score",
    "Probability of hate or offence; for other tasks, of the likeliest label.",
    ["kind", "task"],
    buckets=(0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
)
LANGUAGES = Counter(
    "feedwarden_languages",
    "Decisions by language: a two-letter code, `other` or `none`.",
    ["kind", "language", "code_mixed"],
)
VERSIONS = Counter(
    "feedwarden_versions",
    "Decisions by the model and policy versions that made them.",
    ["kind", "model", "policy"],
)
ALERTS = Counter("feedwarden_alerts", "Alert records written.", ["kind", "rule"])
DEAD_LETTERS = Counter("feedwarden_dead_letters", "Dead letters written.", ["cause"])
SKIPPED = Counter("feedwarden_skipped_records", "Records that `input.skip` says are not posts.")
OVERTAKEN = Counter(
    "feedwarden_overtaken_posts", "Offsets that retention deleted before they were read.", ["topic"]
)
SHADOW_REFUSALS = Counter(
    "feedwarden_shadow_refusals", "Posts that a shadow worker would have dead-lettered.", ["cause"]
)

LATENCY_SECONDS = BulkHistogram(
    "feedwarden_latency_seconds",
    "From a post's Kafka timestamp until Kafka has its decision.",
    ["kind"],
    buckets=(*_SECONDS, 1800, 7200),
)
STAGE_SECONDS = Histogram(
    "feedwarden_stage_seconds",
    "Time that one batch spends in a stage of an agent.",
    ["agent", "stage"],
    buckets=_SECONDS,
)
BATCH_POSTS = Histogram(
    "feedwarden_batch_posts", "Posts in one batch of an agent.", ["agent"], buckets=_SIZES
)
LAG_POSTS = Gauge(
    "feedwarden_lag_posts",
    "Records not yet finished in a partition that this worker holds.",
    ["topic", "partition"],
)
LAG_SECONDS = Gauge(
    "feedwarden_lag_seconds", "Age of the oldest of those records.", ["topic", "partition"]
)
OUTAGE = Gauge(
    "feedwarden_outage", "1 while work waits for a service that is unavailable.", ["service"]
)
RETRIES = Counter("feedwarden_retries", "Attempts repeated because of an outage.", ["service"])

MODEL_SECONDS = Histogram(
    "feedwarden_model_seconds", "Time of one call to a model.", ["model"], buckets=_SECONDS
)
MODEL_BATCH_ITEMS = Histogram(
    "feedwarden_model_batch_items", "Items in one call to a model.", ["model"], buckets=_SIZES
)
CACHE_LOOKUPS = Counter(
    "feedwarden_cache_lookups", "Cache look-ups, by result: hit or miss.", ["model", "result"]
)
REDIS_ERRORS = Counter("feedwarden_redis_errors", "Calls to Redis that failed or timed out.")

DRIFT = Gauge(
    "feedwarden_drift",
    "1 if a share has risen against its reference, -1 if it has fallen, else 0.",
    ["kind", "signal", "value"],
)
DRIFT_SHARE = Gauge(
    "feedwarden_drift_share",
    "That share, `observed` in the latest posts of all workers and `expected` from the reference.",
    ["kind", "signal", "value", "source"],
)
DRIFT_READY = Gauge(
    "feedwarden_drift_ready",
    "1 if a signal has enough traffic and reference to be tested.",
    ["kind", "signal"],
)
