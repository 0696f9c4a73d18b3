import time
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client import REGISTRY, CollectorRegistry, Histogram

from feedwarden.events.decision import Decision
from feedwarden.monitoring import metrics
from feedwarden.monitoring.drift.signals import tally
from feedwarden.monitoring.recording import record_decisions, record_lag


def decision(kind, hate=0.0, language="en", label="not_hate"):
    return Decision(
        id="d",
        post_id="p",
        kind=kind,
        action="allow",
        reasons=[],
        language=language,
        code_mixed=False,
        labels={"hate": label},
        scores={"hate": {"hate": hate, "not_hate": 1 - hate}},
        model="m",
        policy="p",
    )


def samples(metric, **labels):
    return {
        (sample.name, *sorted(sample.labels.items())): sample.value
        for family in metric.collect()
        for sample in family.samples
        if labels.items() <= sample.labels.items()
    }


def record(*decisions, arrival=0):
    record_decisions(decisions, [arrival] * len(decisions))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(0, 100).map(lambda n: n / 100), min_size=1))
def test_scores_are_exported_as_the_client_library_would(scores):
    kind = uuid4().hex
    record(*(decision(kind, score) for score in scores))
    plain = Histogram(
        "feedwarden_score",
        "",
        ["kind", "task"],
        buckets=metrics.SCORES.bounds,
        registry=CollectorRegistry(),
    )
    for score in scores:
        plain.labels(kind, "hate").observe(score)
    assert samples(metrics.SCORES, kind=kind) == pytest.approx(samples(plain))


def test_a_stated_language_cannot_add_series():
    kind = uuid4().hex
    record(*(decision(kind, language=each) for each in ("hi", "qq", 'a"b', "x" * 99, None)))
    assert tally()[f"{kind}/language"] == {"hi": 1, "other": 3, "none": 1}


def test_posts_without_a_label_do_not_dilute_its_rate():
    kind = uuid4().hex
    record(decision(kind, label="hate"), decision(kind), decision(kind, label=None))
    assert tally()[f"{kind}/label:hate"] == {"hate": 1, "not_hate": 1}


def test_a_timestamp_from_the_future_counts_as_no_wait():
    kind = uuid4().hex
    record(decision(kind), arrival=time.time() + 3600)
    assert REGISTRY.get_sample_value("feedwarden_latency_seconds_sum", {"kind": kind}) == 0


def test_a_partition_given_up_takes_its_lag_with_it():
    record_lag({("posts", 0): (5, 90.0), ("posts", 1): (1, 0.5)})
    record_lag({("posts", 1): (2, 0.25)})
    assert list(samples(metrics.LAG_SECONDS).values()) == [0.25]
