import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedwarden.engines.isolation import ModelFailure, predict_isolating
from feedwarden.errors import Outage
from feedwarden.models.contract import Refusal


@given(st.lists(st.integers(-2, 20), max_size=30))
@settings(derandomize=True, deadline=None)
def test_exactly_the_guilty_items_are_refused(items):
    def predict(batch):
        if min(batch) < 0:
            raise ModelFailure("negative")
        return batch

    refusal = Refusal("model_failed", "negative")
    expected = [refusal if item < 0 else item for item in items]
    assert predict_isolating(predict, items, probe=0) == expected


def test_a_model_that_fails_on_everything_is_an_outage():
    def predict(batch):
        raise ModelFailure("out of memory")

    with pytest.raises(Outage, match="out of memory"):
        predict_isolating(predict, [1, 2], probe=0)


def test_one_failure_by_chance_refuses_nothing():
    failures = [ModelFailure("killed")]

    def predict(batch):
        if failures:
            raise failures.pop()
        return batch

    assert predict_isolating(predict, [7], probe=0) == [7]
