"""Has a share changed by enough to matter, beyond what chance explains?"""

from math import log

EVIDENCE = 8.0
"""The log-likelihood ratio that raises a finding: about 4 standard deviations."""
TOLERATED = 0.5
"""Chance is measured from `min_ratio ** TOLERATED`, since no real feed holds a share still."""


def _scaled(share: float, odds_ratio: float) -> float:
    return share * odds_ratio / (1 - share + share * odds_ratio)


def _divergence(share: float, other: float) -> float:
    pairs = ((share, other), (1 - share, 1 - other))
    return sum(p * log(p / q) for p, q in pairs if p > 0)


def _rose(observed: float, posts: float, expected: float, reference: float, ratio: float) -> bool:
    if observed < _scaled(expected, ratio):
        return False
    # A two-sample G-test, so that a small reference is not taken for the truth.
    tolerated = _scaled(expected, ratio**TOLERATED)
    pooled = (observed * posts + tolerated * reference) / (posts + reference)
    evidence = posts * _divergence(observed, pooled) + reference * _divergence(tolerated, pooled)
    return evidence >= EVIDENCE


def direction(
    observed: float,
    posts: float,
    expected: float,
    reference: float,
    *,
    min_ratio: float,
    min_change: float,
) -> int:
    """1 for a rise, -1 for a fall, else 0. The shares are of `posts` and `reference` posts."""
    if abs(observed - expected) <= max(min_change, 1e-9):
        return 0
    if observed > expected:
        return int(_rose(observed, posts, expected, reference, min_ratio))
    return -int(_rose(1 - observed, posts, 1 - expected, reference, min_ratio))


def persists(was: int, observed: float, expected: float, min_ratio: float) -> bool:
    """Whether a finding still stands. It takes less than raising it, so that it does not flap."""
    bound = _scaled(expected, min_ratio ** (was * TOLERATED))
    return (observed - bound) * was > 0
