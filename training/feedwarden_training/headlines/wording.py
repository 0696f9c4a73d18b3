"""Fit the wording head in two steps: whose style a headline has, and then which way it leans.

Nine outlets wrote most of `allsides_media`, and their labels pooled with the other sets' blur both.
So that set teaches only to tell outlets apart, and the others learn what each resemblance is worth.
"""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import softmax

from feedwarden.models.headline.heads import Array
from feedwarden.models.headline.wording import wording_counts, wording_features, wording_idf
from feedwarden_training.headlines import corpus
from feedwarden_training.headlines.corpus import Example, classes, forms_of
from feedwarden_training.linear import balanced, fit_logistic

OUTLET_SHARE = 0.03
"""Outlets with less of the rows are pooled by label."""
OUTLET_PENALTY, PENALTY = 0.5, 2.0
OUTLET_SCALE = 0.2
SET_WEIGHTS = {corpus.MEDIABIAS: 1.0, corpus.GOODNEWS: 0.4}


def fit_wording(sets: dict[str, list[Example]]) -> dict[str, Array]:
    """The head's matrices, by their names in `Heads`."""
    named, rated = sets[corpus.ALLSIDES], [row for name in SET_WEIGHTS for row in sets[name]]
    counts = wording_counts(forms_of([*named, *rated]))
    idf = wording_idf(counts).astype(np.float32)
    used = np.flatnonzero(idf)
    features = wording_features(counts, idf)[:, used]

    sizes = Counter(row.outlet for row in named)
    least = OUTLET_SHARE * len(named)
    groups = [row.outlet if sizes[row.outlet] >= least else row.label for row in named]
    outlets = np.unique(groups, return_inverse=True)[1]
    to_outlet = fit_logistic(features[: len(named)], outlets, np.ones(len(named)), OUTLET_PENALTY)

    features, labels = features[len(named) :], classes(rated)
    logits = features @ to_outlet
    blocks = [features, csr_array(logits * OUTLET_SCALE), csr_array(softmax(logits, axis=1))]
    weights = np.array([weight for name, weight in SET_WEIGHTS.items() for _ in sets[name]])
    fitted = fit_logistic(hstack(blocks, format="csr"), labels, balanced(labels, weights), PENALTY)
    direct, by_logit, by_share = np.split(fitted, np.cumsum(to_outlet.shape))

    known = np.hstack([direct + to_outlet @ by_logit * OUTLET_SCALE, to_outlet])
    wording = np.zeros((len(idf), known.shape[1]), np.float32)
    wording[used] = known
    return {"idf": idf, "wording": wording, "outlets": by_share}
