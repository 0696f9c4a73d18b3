import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedwarden.monitoring.drift.history import HOUR, History
from feedwarden.settings.drift import DriftSettings
from feedwarden_training.drift.simulation import (
    DAY,
    HATE,
    LANGUAGE,
    Feed,
    false_alarms,
    hate_at,
    languages,
    posts_until_caught,
)


def settled(signal=HATE, shares=None, posts_per_day=200_000):
    feed = Feed(signal, posts_per_day, seed=1)
    assert feed.alarms(shares or hate_at(0.01), 2 * DAY) == 0
    return feed


@pytest.mark.parametrize("rate", [0.03, 0])
def test_a_change_from_one_percent_is_caught_within_10000_posts(rate):
    assert max(posts_until_caught(rate, 200_000, seed) for seed in range(8)) <= 10_000


@pytest.mark.parametrize("posts_per_day", [30_000, 150_000])
def test_a_steady_month_with_a_daily_cycle_raises_nothing(posts_per_day):
    assert false_alarms(posts_per_day, months=1, seed=0) == 0


def test_thin_traffic_is_not_tested():
    feed = Feed(HATE, 2000, seed=1)
    assert feed.alarms(hate_at(0.01), 20 * DAY) + feed.alarms(hate_at(0.5), 2 * DAY) == 0
    assert feed.history.findings == []


def test_a_certain_but_small_change_is_not_reported():
    feed = settled(shares=hate_at(0.2))
    assert feed.alarms(hate_at(0.23), DAY) == 0


def test_a_new_language_is_reported():
    feed = settled(LANGUAGE, languages)
    feed.alarms(lambda wave: {**languages(wave), "ru": 0.1}, 3 * HOUR)
    assert feed.history.drifting == {"ru": 1}


def test_a_raid_is_one_alarm_and_leaves_the_reference_clean():
    feed = settled()
    assert feed.alarms(hate_at(0.3), 3 * HOUR) == 1
    feed.alarms(hate_at(0.01), 2.5 * HOUR)
    assert feed.alarms(hate_at(0.01), 2 * DAY) == 0


def test_a_lasting_change_becomes_the_reference():
    feed = settled()
    assert feed.alarms(hate_at(0.05), 8 * HOUR) == 1
    assert feed.alarms(hate_at(0.05), 2 * DAY) == 0
    assert feed.alarms(hate_at(0.01), 3 * HOUR) == 1


def test_a_finding_lapses_when_the_feed_stops():
    feed = settled()
    assert feed.alarms(hate_at(0.3), HOUR) == 1
    feed.history.add({}, feed.now + 26 * HOUR, feed.settings, 0.002)
    assert not feed.history.drifting


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.dictionaries(st.sampled_from("abc"), st.integers(1, 10**7)),
            st.integers(-HOUR, 9 * HOUR),
        ),
        max_size=30,
    )
)
def test_any_counts_and_clocks_give_shares_that_sum_to_one(steps):
    history, now = History(), 100 * DAY
    for counts, seconds in steps:
        now += seconds
        history.add(counts, now, DriftSettings(window=100, reference=100), 0)
        assert len(history.reference) <= 24
        if history.findings:
            assert sum(found.observed for found in history.findings) == pytest.approx(1)
            assert sum(found.expected for found in history.findings) == pytest.approx(1)
