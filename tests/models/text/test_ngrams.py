from collections import Counter
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from feedwarden.models.text.ngrams import CHARACTER_ORDERS, ngram_counts

texts = st.lists(st.text("abя😀", min_size=1, max_size=7), max_size=5).map(" ".join)


def counted_plainly(text):
    words = text.split()
    grams = [
        padded[at : at + order]
        for padded in (f" {word} " for word in words)
        for order in CHARACTER_ORDERS
        for at in range(len(padded) - order + 1)
    ]
    return Counter([*grams, *((word,) for word in words), *pairwise(words)])


@given(st.lists(texts, min_size=1, max_size=5))
@settings(derandomize=True, deadline=None)
def test_counts_are_those_of_the_plain_definition_whatever_the_neighbours(batch):
    together = ngram_counts(batch, 30)
    for text, (start, end) in zip(batch, pairwise(together.indptr), strict=True):
        assert sorted(together.data[start:end]) == sorted(counted_plainly(text).values())
        assert together.indices[start:end].tolist() == ngram_counts([text], 30).indices.tolist()
