"""Fit the n-gram tier."""

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import LogisticRegression

from feedwarden.models.comment.ngram_tier import NgramTier
from feedwarden.models.text.ngrams import inverse_frequency, ngram_counts, tf_idf
from feedwarden_training.comments.examples import Example

BITS = 20
STRENGTH = 2.0
"""Scikit-learn's C."""
OUTPUT_CLASSES = (
    ("sentiment", 0),
    ("sentiment", 1),
    ("sentiment", 2),
    ("offensive", 1),
    ("hate", 1),
)
_MAX_CHARS = 600


def fit_ngrams(corpus: list[Example], seed: int, bits: int = BITS) -> NgramTier:
    texts = [each.text[:_MAX_CHARS] for each in corpus]
    counts = vstack(
        [ngram_counts(texts[at : at + 2000], bits) for at in range(0, len(texts), 2000)]
    )
    idf = inverse_frequency(counts)
    features = tf_idf(counts, idf)
    fitted = [_fit_output(features, corpus, *output, seed) for output in OUTPUT_CLASSES]
    weights = np.column_stack([each.coef_[0] for each in fitted]).astype(np.float32)
    return NgramTier(idf, weights, np.array([each.intercept_[0] for each in fitted], np.float32))


def _fit_output(
    features: csr_array, corpus: list[Example], task: str, label: int, seed: int
) -> LogisticRegression:
    """One class against the rest, on the sets that use it, with each set's classes balanced."""
    known = {
        row: target
        for row, example in enumerate(corpus)
        if (target := example.targets.get(task)) and target.prior[label] > 0
    }
    weights = [
        each.weight * min(5, 1 / (len(each.prior) * each.prior[each.label]))
        for each in known.values()
    ]
    model = LogisticRegression(
        C=STRENGTH, solver="liblinear", dual=True, tol=0.1, random_state=seed
    )
    return model.fit(
        features[list(known)], [each.label == label for each in known.values()], weights
    )
