"""A histogram for values that come once per post."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from prometheus_client import REGISTRY
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString


class BulkHistogram(Collector):
    """Takes a batch's values in one call, with none of the client library's locks per value.

    Only one thread may observe.
    """

    def __init__(
        self, name: str, documentation: str, labels: Sequence[str], buckets: Sequence[float]
    ) -> None:
        self._name, self._documentation, self._labels = name, documentation, labels
        self.bounds = [*map(float, buckets), float("inf")]
        self.counts: dict[tuple[str, ...], list[int]] = {}
        """By label values: how many fell in each bucket. Not cumulative."""
        self._sums: dict[tuple[str, ...], float] = {}
        REGISTRY.register(self)

    def observe(self, labels: tuple[str, ...], values: Sequence[float]) -> None:
        self._sums[labels] = self._sums.get(labels, 0.0) + sum(values)
        bounds = self.bounds
        counts = self.counts.get(labels) or self.counts.setdefault(labels, [0] * len(bounds))
        ranked, below = sorted(values), 0
        for at, bound in enumerate(bounds):
            up_to = bisect_right(ranked, bound, below)
            counts[at] += up_to - below
            below = up_to

    def collect(self) -> Iterator[HistogramMetricFamily]:
        family = HistogramMetricFamily(self._name, self._documentation, labels=self._labels)
        bounds = [floatToGoString(bound) for bound in self.bounds]
        for labels, counts in list(self.counts.items()):
            buckets = list(zip(bounds, accumulate(counts), strict=True))
            family.add_metric(labels, buckets, self._sums[labels])
        yield family
