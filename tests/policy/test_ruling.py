import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from feedwarden.policy.rules import Policy, Rule
from tests.fixtures.rulings import POST, ruling


def policy(*rules):
    return Policy(1, "test", tuple(Rule(task="hate", **each) for each in rules))


@given(st.floats(0, 1), st.floats(0, 1), st.booleans())
@settings(derandomize=True, deadline=None)
def test_a_higher_score_never_gets_a_milder_action(one, other, assessed):
    order = ["allow" if assessed else "not_assessed", "review", "alert"]
    low, high = (ruling(each, assessed=assessed) for each in sorted((one, other)))
    assert order.index(low.decision.action) <= order.index(high.decision.action)
    assert bool(high.alerts) == (high.decision.action == "alert")


def test_what_was_not_assessed_says_why_and_can_still_be_flagged():
    unmeasured = {"assessed": False, "gaps": ["language_not_measured:hate"]}
    assert ruling(0.0, **unmeasured).decision.action == "not_assessed"
    assert ruling(1.0, **unmeasured).decision.reasons == ["hate", "language_not_measured:hate"]


def test_a_decision_carries_meta_and_no_text_unless_asked():
    assert ruling(1.0).decision.meta == POST.meta
    assert POST.text.encode() not in msgspec.json.encode(ruling(1.0).decision)
    assert ruling(include_text=True).decision.text == POST.text


def test_an_alert_has_what_a_moderator_needs():
    decided = ruling(1.0)
    [(topic, alert)] = decided.alerts
    assert (topic, alert.post_id, alert.author, alert.rule) == (None, "p", "ana", "hate")
    assert (alert.passage, alert.decision_id) == (POST.text, decided.decision.id)


@pytest.mark.parametrize(
    "change",
    [
        {"post": replace(POST, id="q")},
        {"post": replace(POST, text="edited")},
        {"image_digest": b"other"},
        {"model": "m2"},
        {"policy": policy({"name": "a", "action": "review", "min_score": 0.5})},
    ],
)
def test_a_replay_repeats_the_id_and_any_change_does_not(change):
    assert ruling().decision.id == ruling().decision.id != ruling(**change).decision.id


def test_identical_posts_share_an_alert_group():
    posts = [POST, replace(POST, id="q", author="bo"), replace(POST, text="other")]
    first, copy, other = (ruling(1.0, post).alerts[0][1].group for post in posts)
    assert first == copy != other


def test_rules_choose_by_kind_and_language_and_each_topic_gets_one_alert():
    alert = {"action": "alert", "min_score": 0.5}
    rules = policy(
        {"name": "look", "action": "review", "min_score": 0.1},
        {"name": "images", "kinds": ("image",), **alert},
        {"name": "french", "languages": ("fr",), "topic": "legal", **alert},
        {"name": "any", **alert},
        {"name": "again", **alert},
    )

    def sent(language):
        alerts = ruling(0.5, policy=rules, language=language).alerts
        return [(topic, each.rule) for topic, each in alerts]

    assert sent("en") == [(None, "any")]
    assert sent("fr") == [("legal", "french"), (None, "any")]
    assert ruling(0.49, policy=rules).decision.reasons == ["look"]
