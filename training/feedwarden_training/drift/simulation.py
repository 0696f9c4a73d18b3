"""A seeded feed with a daily cycle: `python -m feedwarden_training.drift.simulation`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import exp, pi, sin
from statistics import median

import numpy as np
from rich import print
from rich.table import Table

from feedwarden.monitoring.drift.history import HOUR, History
from feedwarden.monitoring.drift.signals import min_change
from feedwarden.settings.drift import DriftSettings

DAY = 24 * HOUR
HATE, LANGUAGE = "comment/label:hate", "comment/language"
_STEP_POSTS = 500
Shares = Callable[[float], dict[str, float]]
"""Each value's share, from the time of day as a wave between -1 and 1."""


def hate_at(rate: float) -> Shares:
    """Hate is 30% above its mean at the quietest hour, and 30% below at the busiest."""

    def shares(wave: float) -> dict[str, float]:
        hate = rate * (1 - 0.3 * wave)
        return {"hate": hate, "not_hate": 1 - hate}

    return shares


def languages(wave: float) -> dict[str, float]:
    """Time zones: Hindi goes from 10% to 40% and back each day."""
    return {"hi": 0.25 + 0.15 * wave, "en": 0.6 - 0.1 * wave, "fr": 0.15 - 0.05 * wave}


@dataclass
class Feed:
    """One signal of a feed whose busiest hour has four times the traffic of its quietest.

    The odds of each value also stray by about 10% for an hour at a time, as topics come and go.
    """

    signal: str
    posts_per_day: float
    seed: int

    def __post_init__(self) -> None:
        self.random = np.random.default_rng(self.seed)
        self.now = self.random.uniform(0, DAY)
        self.history = History()
        self.settings = DriftSettings()

    def run(self, shares: Shares, seconds: float) -> Iterator[int]:
        """Feed the detector, and yield the number of posts after each step."""
        end, hour, topics = self.now + seconds, -1, [1.0]
        smallest = min_change(self.signal, self.settings)
        while self.now < end:
            wave = sin(2 * pi * self.now / DAY)
            rate = self.posts_per_day / DAY * (1 + 0.6 * wave)
            step = min(_STEP_POSTS / rate, HOUR / 4)
            self.now += step
            due = shares(wave)
            if hour != (hour := int(self.now // HOUR)):
                topics = [exp(self.random.normal(0, 0.07)) for _ in due]
            counts = {
                value: float(self.random.poisson(rate * step * share * topic))
                for (value, share), topic in zip(due.items(), topics, strict=True)
            }
            self.history.add(counts, self.now, self.settings, smallest)
            yield int(sum(counts.values()))

    def alarms(self, shares: Shares, seconds: float) -> int:
        """How many times drift began."""
        return len({self.history.drifting_since for _ in self.run(shares, seconds)} - {None})


def posts_until_caught(rate: float, posts_per_day: float, seed: int) -> float:
    """Hate moves from 1% to `rate`, at a random time on the second day. Infinite if missed."""
    feed = Feed(HATE, posts_per_day, seed)
    feed.alarms(hate_at(0.01), feed.random.uniform(DAY, 2 * DAY))
    posts = 0
    for step in feed.run(hate_at(rate), DAY):
        posts += step
        if feed.history.drifting.get("hate") == (1 if rate > 0.01 else -1):
            return posts
    return float("inf")


def false_alarms(posts_per_day: float, months: float, seed: int) -> int:
    """On a steady feed, from its first post: hate at 1%, offence at 8%, and the language mix."""
    signals = ((HATE, hate_at(0.01)), (HATE, hate_at(0.08)), (LANGUAGE, languages))
    return sum(
        Feed(signal, posts_per_day, seed * len(signals) + index).alarms(shares, months * 30 * DAY)
        for index, (signal, shares) in enumerate(signals)
    )


def main() -> None:
    table = Table("Posts a day", "1% to 3%", "1% to 0%", "False alarms")
    table.caption = "Posts until caught: median / worst, and runs that took over 10,000"
    for posts_per_day, runs, months in ((3e4, 1000, 12), (1e6, 50, 3), (1e7, 10, 1)):
        cells = []
        for rate in (0.03, 0):
            delays = [posts_until_caught(rate, posts_per_day, 1000 + run) for run in range(runs)]
            late = sum(delay > 10_000 for delay in delays)
            cells.append(f"{median(delays):,.0f} / {max(delays):,.0f}, {late} of {runs}")
        alarms = sum(false_alarms(posts_per_day, 1, 1000 + month) for month in range(months))
        table.add_row(f"{posts_per_day:,.0f}", *cells, f"{alarms} in {months * 30} days")
    print(table)


if __name__ == "__main__":
    main()
