"""The measures that the headline reports share."""

from collections.abc import Callable, Sequence

import numpy as np

from feedwarden_training.linear import Labels

RESAMPLES = 2000


def _overlaps(truth: Labels, guess: Labels) -> tuple[Labels, Labels]:
    """Per class that occurs on either side: the hits, and the two sides' total."""
    totals = np.bincount(np.concatenate([truth, guess]))
    hits = np.bincount(truth[truth == guess], minlength=len(totals))
    return hits[totals > 0], totals[totals > 0]


def accuracy(truth: Labels, guess: Labels) -> float:
    return float(np.mean(truth == guess))


def macro_f1(truth: Labels, guess: Labels) -> float:
    hits, totals = _overlaps(truth, guess)
    return float(np.mean(2 * hits / totals))


def macro_jaccard(truth: Labels, guess: Labels) -> float:
    hits, totals = _overlaps(truth, guess)
    return float(np.mean(hits / (totals - hits)))


def gain(
    measure: Callable[[Labels, Labels], float], truth: Labels, before: Labels, after: Labels
) -> str:
    """The change in a measure, with its 95% interval from a paired bootstrap."""
    draws = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    changes = [measure(truth[at], after[at]) - measure(truth[at], before[at]) for at in draws]
    low, high = np.quantile(changes, [0.025, 0.975])
    return f"{measure(truth, after) - measure(truth, before):+.3f} ({low:+.3f} to {high:+.3f})"


def rouge_l(reference: str, candidate: str) -> float:
    """F1 of the longest common subsequence of lower-cased words."""
    wanted, written = _words(reference), _words(candidate)
    longest = [0] * (len(written) + 1)
    for word in wanted:
        previous = longest.copy()
        for at, other in enumerate(written):
            longest[at + 1] = (
                previous[at] + 1 if word == other else max(previous[at + 1], longest[at])
            )
    return 2 * longest[-1] / max(len(wanted) + len(written), 1)


def _words(text: str) -> Sequence[str]:
    return "".join(each if each.isalnum() else " " for each in text.lower()).split()
