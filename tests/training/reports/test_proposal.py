import random
import tomllib

import msgspec
import pytest

from feedwarden.policy.rules import Policy, Rule
from feedwarden_training.reports.proposal import Goal, propose
from tests.fixtures.cases import case

POLICY = Policy(
    1,
    "ours",
    (
        Rule(name="sure", action="alert", task="hate", min_score=0.99, topic="urgent"),
        Rule(name="maybe", action="review", task="hate", min_score=0.98),
        Rule(name="sl", action="review", task="hate", languages=("sl",), min_score=0.98),
        Rule(name="memes", action="alert", kinds=("image",), task="hate", min_score=0.5),
    ),
)


def sample(seed):
    chance = random.Random(seed)
    scores = [round(chance.random() ** 2, 4) for _ in range(500)]
    return [case(chance.random() < s, s, language=chance.choice(["en", "sl"])) for s in scores]


@pytest.mark.parametrize("seed", range(5))
def test_the_written_policy_meets_both_goals_when_it_is_applied(seed):
    cases = sample(seed)
    proposal = propose(cases, POLICY, Goal(precision=0.8, review_budget=1000))
    policy = msgspec.convert(tomllib.loads(proposal.toml), Policy)
    by_action = {"alert": [], "review": []}
    for each in cases:
        if met := policy.matches("comment", each.decision.language, each.decision.scores):
            by_action[met[0].action].append(each.abusive)
    alerts, reviews = by_action.values()
    assert 0.8 <= sum(alerts) / len(alerts) < 0.82
    assert 48 <= len(reviews) <= 50
    load = proposal.proposed
    assert (load.alerts, load.reviews) == pytest.approx((20 * len(alerts), 20 * len(reviews)))
    assert (policy.rules[0].topic, policy.rules[3]) == ("urgent", POLICY.rules[3])


def test_goals_that_cannot_be_met_keep_the_rules_and_say_why():
    cases = [case(at % 2, 1.0, language="sl") for at in range(40)]
    policy = msgspec.structs.replace(POLICY, rules=POLICY.rules[1:])
    for rules, goal, why in (
        (POLICY, Goal(0.9, None), "precise"),
        (policy, Goal(None, 5), "budget"),
    ):
        proposal = propose(cases, rules, goal)
        assert why in proposal.suggestions[0].why_kept
        assert msgspec.convert(tomllib.loads(proposal.toml), Policy) == rules
