"""What the worker calls, once per batch, to keep its metrics."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from feedwarden.errors import Cause
from feedwarden.events.alert import Alert
from feedwarden.events.decision import Action, Decision, Scores
from feedwarden.events.post import Kind
from feedwarden.monitoring import metrics

NONE = "none"
# Producers may state any language, so the label needs a closed list. This is ISO 639-1.
_LANGUAGES = frozenset(
    """aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da
    de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz
    ia id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln
    lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi
    pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti
    tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu""".split()  # noqa: SIM905
)


def start_at_zero() -> None:
    """Export the series that alerts use, since Prometheus misses a new series' first increase."""
    for cause in get_args(Cause):
        metrics.DEAD_LETTERS.labels(cause)
    for kind in get_args(Kind):
        metrics.LATENCY_SECONDS.observe((kind,), ())
        for action in get_args(Action):
            metrics.DECISIONS.labels(kind, action)
    for service in ("kafka", "triton"):
        metrics.OUTAGE.labels(service)
        metrics.RETRIES.labels(service)


def record_decisions(decisions: Sequence[Decision], arrivals: Sequence[float]) -> None:
    """Count delivered decisions. `arrivals` are their posts' timestamps, in Unix seconds."""
    now = time.time()
    for kind in {each.kind for each in decisions}:
        pairs = zip(decisions, arrivals, strict=True)
        # A producer's clock may be ahead of ours.
        waits = [now - at if now > at else 0.0 for each, at in pairs if each.kind == kind]
        metrics.LATENCY_SECONDS.observe((kind,), waits)
        _observe_scores(kind, [each.scores for each in decisions if each.kind == kind])
    _count_outcomes(decisions)


def _observe_scores(kind: Kind, scores: list[Scores]) -> None:
    """Of each task, the harmful label's score if it has one, and otherwise the highest."""
    for task in set().union(*scores):
        shares = [each[task] for each in scores if task in each]
        if harm := next((label for label in ("hate", "offensive") if label in shares[0]), None):
            values = [each[harm] for each in shares]
        else:
            values = [max(each.values()) for each in shares if each]
        metrics.SCORES.observe((kind, task), values)


def _count_outcomes(decisions: Sequence[Decision]) -> None:
    # A batch holds few distinct outcomes, and touching a counter costs more than grouping.
    outcomes = Counter([(d.kind, d.action, tuple(d.labels.items())) for d in decisions])
    for (kind, action, labels), count in outcomes.items():
        metrics.DECISIONS.labels(kind, action).inc(count)
        for task, label in labels:
            metrics.LABELS.labels(kind, task, label or NONE).inc(count)
    languages = Counter([(d.kind, d.language, d.code_mixed) for d in decisions])
    for (kind, language, mixed), count in languages.items():
        code = language if language in _LANGUAGES else "other" if language else NONE
        metrics.LANGUAGES.labels(kind, code, "true" if mixed else "false").inc(count)
    for version, count in Counter([(d.kind, d.model, d.policy) for d in decisions]).items():
        metrics.VERSIONS.labels(*version).inc(count)


def record_alerts(alerts: Iterable[Alert]) -> None:
    for alert in alerts:
        metrics.ALERTS.labels(alert.kind, alert.rule).inc()


def record_dead_letters(causes: Iterable[Cause]) -> None:
    for cause in causes:
        metrics.DEAD_LETTERS.labels(cause).inc()


def record_lag(lags: Mapping[tuple[str, int], tuple[int, float]]) -> None:
    """Set `(posts, seconds)` for each `(topic, partition)` held now, and forget any other."""
    metrics.LAG_POSTS.clear()
    metrics.LAG_SECONDS.clear()
    for partition, (posts, seconds) in lags.items():
        metrics.LAG_POSTS.labels(*partition).set(posts)
        metrics.LAG_SECONDS.labels(*partition).set(seconds)
