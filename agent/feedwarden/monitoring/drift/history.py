"""One signal's recent past: a window of the latest posts, and a reference by hour of the day."""

from collections.abc import Iterable, Mapping

import msgspec

from feedwarden.monitoring.drift.rate_test import direction, persists
from feedwarden.settings.drift import DriftSettings

Counts = dict[str, float]
"""Posts by value: by label, score band or language."""
HOUR = 3600
SLICES = 10
"""The window moves in steps of about this fraction of its size."""


class Finding(msgspec.Struct, frozen=True):
    value: str
    observed: float
    expected: float
    direction: int


class Slice(msgspec.Struct, array_like=True):
    hour: int
    """Hours since 1970."""
    counts: Counts
    suspect: bool = False
    """It was in the window during drift, and stays out of the reference."""

    @property
    def posts(self) -> float:
        return sum(self.counts.values())


def _total(parts: Iterable[tuple[Mapping[str, float], float]]) -> Counts:
    total: Counts = {}
    for counts, weight in parts:
        for value, count in counts.items():
            total[value] = total.get(value, 0) + count * weight
    return total


class History(msgspec.Struct):
    """Counts from any number of workers may be added in any grouping."""

    window: list[Slice] = []
    reference: dict[int, Slice] = {}
    """By hour of the day. Each slice's counts are weighted as of its `hour`."""
    withheld: dict[int, Slice] = {}
    """The same for the posts of the present drift, in case it lasts."""
    drifting: dict[str, int] = {}
    drifting_since: float | None = None
    findings: list[Finding] = []
    """The latest test of each value. Empty while there is too little to test."""

    def add(self, counts: Counts, now: float, settings: DriftSettings, min_change: float) -> None:
        hour = int(now // HOUR)
        if counts:
            last = self.window[-1] if self.window else None
            if last and last.hour >= hour and last.posts < settings.window / SLICES:
                last.counts = _total([(last.counts, 1), (counts, 1)])
            else:
                self.window.append(Slice(hour, dict(counts)))
        moved = self._slide(hour, settings)
        if self._has_lasted(now, settings):
            self.reference, self.withheld = self.withheld, {}
            self.drifting, self.drifting_since, moved = {}, None, True
            for part in self.window:
                part.suspect = False
        if moved or counts:
            self.findings = self._test(hour, settings, min_change)
            self.drifting = {f.value: f.direction for f in self.findings if f.direction}
        if not self.drifting:
            self.drifting_since, self.withheld = None, {}
            return
        if self.drifting_since is None:
            self.drifting_since = now
        for part in self.window:
            part.suspect = True

    def _has_lasted(self, now: float, settings: DriftSettings) -> bool:
        """Whether a change is old enough, and has been seen enough, to be the new normal."""
        return (
            self.drifting_since is not None
            and now - self.drifting_since >= settings.accept_hours * HOUR
            and sum(part.posts for part in self.withheld.values()) >= settings.reference
        )

    def _slide(self, hour: int, settings: DriftSettings) -> bool:
        """Move out what the window no longer needs. True if anything moved."""
        before, posts = len(self.window), sum(part.posts for part in self.window)
        while self.window and (
            posts - self.window[0].posts >= settings.window or self.window[0].hour < hour - 24
        ):
            part = self.window.pop(0)
            posts -= part.posts
            by_hour = self.withheld if part.suspect else self.reference
            old = by_hour.get(part.hour % 24, Slice(part.hour, {}))
            merged = _total([(old.counts, _weight(old, part.hour, settings)), (part.counts, 1)])
            by_hour[part.hour % 24] = Slice(part.hour, merged)
        return len(self.window) < before

    def _usual(self, hour: int, now: int, settings: DriftSettings) -> Counts | None:
        """The reference for `hour`: the hours of the day around it, widened until it is enough."""
        parts: list[tuple[Counts, float]] = []
        posts = 0.0
        for reach in range(13):
            for near in {(hour - reach) % 24, (hour + reach) % 24} & self.reference.keys():
                part = self.reference[near]
                parts.append((part.counts, _weight(part, now, settings)))
                posts += part.posts * parts[-1][1]
            # A time of day that was never seen has no reference, except to carry on a finding.
            if reach == 1 and not parts and not self.drifting:
                return None
            if reach and posts >= settings.reference:
                return _total(parts)
        return None

    def _test(self, now: int, settings: DriftSettings, min_change: float) -> list[Finding]:
        posts = sum(part.posts for part in self.window)
        if posts < settings.window:
            return []
        # On a slow feed the window spans hours, and each is held to its own reference.
        parts, reference = [], float("inf")
        for hour in sorted({part.hour for part in self.window}):
            usual = self._usual(hour, now, settings)
            if usual is None:
                return []
            size = sum(usual.values())
            weight = sum(part.posts for part in self.window if part.hour == hour) / posts
            parts.append((usual, weight / size))
            reference = min(reference, size)
        expected = _total(parts)
        observed = _total((part.counts, 1 / posts) for part in self.window)
        findings = []
        for value in sorted(observed.keys() | expected.keys()):
            seen, due = min(observed.get(value, 0), 1), min(expected.get(value, 0), 1)
            was = self.drifting.get(value, 0)
            stands = abs(seen - due) > min_change / 2 and persists(
                was, seen, due, settings.min_ratio
            )
            found = direction(
                seen, posts, due, reference, min_ratio=settings.min_ratio, min_change=min_change
            )
            findings.append(Finding(value, seen, due, was if stands else found))
        return findings


def _weight(part: Slice, hour: int, settings: DriftSettings) -> float:
    return float(0.5 ** (max(hour - part.hour, 0) / (24 * settings.half_life_days)))
