"""What is watched. It is read from the worker's own metrics, so it costs nothing per post."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import prometheus_client

from feedwarden.monitoring import metrics
from feedwarden.monitoring.recording import NONE
from feedwarden.settings.drift import DriftSettings

Tally = dict[str, Counter[str]]
"""Posts by signal, then by value. A signal is named like `comment/label:hate`."""


def _samples(counter: prometheus_client.Counter) -> Iterator[tuple[dict[str, str], int]]:
    for family in counter.collect():
        for sample in family.samples:
            yield sample.labels, int(sample.value)


def tally() -> Tally:
    """Everything that this process has decided so far."""
    posts: Tally = defaultdict(Counter)
    for of, count in _samples(metrics.DECISIONS):
        posts[f"{of['kind']}/action"][of["action"]] += count
    for of, count in _samples(metrics.LABELS):
        # A label's rate is among the posts that have one, whatever the language mix does.
        if of["label"] != NONE:
            posts[f"{of['kind']}/label:{of['task']}"][of["label"]] += count
    for of, count in _samples(metrics.LANGUAGES):
        posts[f"{of['kind']}/language"][of["language"]] += count
        mixing = "code_mixed" if of["code_mixed"] == "true" else "not_code_mixed"
        posts[f"{of['kind']}/code_mixed"][mixing] += count
    edges = [0, *metrics.SCORES.bounds[:-1], 1]
    for (kind, task), counts in metrics.SCORES.counts.items():
        for low, high, count in zip(edges, edges[1:], counts, strict=False):
            posts[f"{kind}/score:{task}"][f"{low:g}-{high:g}"] += count
    return dict(posts)


def min_change(signal: str, settings: DriftSettings) -> float:
    is_rate = signal.partition("/")[2].startswith(("label:", "action"))
    return settings.min_label_change if is_rate else settings.min_mix_change


def is_mirror(value: str) -> bool:
    """Whether a change in this value only repeats the opposite change in another."""
    return value in {"allow", "not_hate", "not_offensive", "not_code_mixed"}
