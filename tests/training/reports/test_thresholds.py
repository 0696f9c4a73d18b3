import pytest

from feedwarden.errors import SetupError
from feedwarden_training.reports.thresholds import Ranking, weighted
from tests.fixtures.cases import case

CASES = [
    *[case(True, 0.9)] * 40,
    *[case(True, 0.6)] * 10,
    *[case(False, 0.6)] * 10,
    *[case(False, 0.1)] * 40,
]


def ranking(cases):
    return Ranking.of(cases, "hate", "hate")


def test_a_threshold_flags_scores_at_or_above_it():
    effect = ranking(CASES).at(0.6)
    assert (effect.rate, effect.precision, effect.recall) == pytest.approx((6000, 5 / 6, 1))


def test_rarer_abuse_lowers_alerts_and_precision_but_not_recall():
    effect = ranking(weighted(CASES, 0.01)).at(0.6)
    alerts = 100 + 0.2 * 9900
    assert (effect.rate, effect.precision, effect.recall) == pytest.approx(
        (alerts, 100 / alerts, 1)
    )


def test_no_false_alarm_among_a_few_posts_proves_little_of_a_feed():
    assert ranking(CASES).at(0.9).least_precision == pytest.approx(0.05 ** (1 / 40))
    effect = ranking(weighted(CASES, 0.01)).at(0.9)
    assert effect.precision == 1
    assert effect.least_precision < 0.2


def test_the_lowest_threshold_that_is_precise_enough_is_chosen():
    assert [ranking(CASES).lowest_for(goal) for goal in (0.5, 0.8, 0.9)] == [0.1, 0.6, 0.9]


@pytest.mark.parametrize("cases", [CASES[35:], CASES[:50], CASES[50:]])
def test_too_few_posts_or_one_label_give_no_threshold(cases):
    assert ranking(cases).lowest_for(0.9) is None


def test_a_base_rate_needs_both_sorts_of_post():
    with pytest.raises(SetupError, match="--base-rate"):
        weighted(CASES[:50], 0.01)
