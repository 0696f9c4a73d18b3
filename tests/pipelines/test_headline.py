import asyncio
import json
import sys

import pytest
import redis
from prometheus_client import REGISTRY

from feedwarden import Settings
from feedwarden.engines.local import LocalEngine
from feedwarden.engines.opening import open_engine
from feedwarden.events.post import Post
from feedwarden.models.contract import Answer, Refusal
from feedwarden.pipelines.decider import Decider
from feedwarden.pipelines.headline import missing_translators
from feedwarden.services.triton import Triton
from feedwarden.stream.diagnosis import _triton
from tests.fixtures.marian import BACK_TEXT, BACK_TOKEN, ROMANIAN

DECISIVE = "WATCH: Radical Dems Push Open Borders, Illegal Aliens Flood In"
WEATHER = "Rain and strong winds expected tomorrow"
PENSIONS, BUDGET = ROMANIAN
SWEDISH = "Regeringen och oppositionen förhandlar om budgeten"


@pytest.fixture(scope="module")
def translators(marian):
    return {
        "translators": {"ro": {"model": marian}, "sv": {"model": f"{marian}/absent"}},
        "back_translators": {"ro": {"model": marian, "source_token": BACK_TOKEN}},
    }


@pytest.fixture(scope="module")
def local(translators):
    return LocalEngine(Settings(headlines=translators | {"translate_back": True}))


@pytest.fixture(scope="module")
def served(translators):
    if sys.platform != "linux":
        pytest.skip("Triton runs only on Linux")
    env = {"FEEDWARDEN_HEADLINES_TRANSLATORS": json.dumps(translators["translators"])}
    with Triton(models=["comment", "headline", "translator", "comet"], env=env) as service:
        yield service


async def decide(engine, *texts, shown=False, **headlines):
    settings = Settings(headlines=headlines, decisions={"include_knowledge": shown})
    posts = [Post(str(at), "headline", text) for at, text in enumerate(texts)]
    return [each.decision for each in await Decider(engine, settings).decide(posts)]


def informed(decision):
    return "+comet-" in decision.model


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("off", [False] * 3), ("uncertain", [False, False, True]), ("always", [True] * 3)],
)
async def test_knowledge_is_spent_where_the_mode_says(local, mode, expected):
    decisions = await decide(local, DECISIVE, WEATHER, PENSIONS, knowledge=mode)
    assert [*map(informed, decisions)] == expected


async def test_knowledge_changes_the_scores_and_names_the_translator(local):
    [alone], [helped] = [await decide(local, PENSIONS, knowledge=m) for m in ("off", "always")]
    assert alone.scores["polarity"] != helped.scores["polarity"]
    assert "+translator-" in helped.model


async def test_abstaining_allows_and_an_unmeasured_language_is_not_assessed(local):
    russian = "Правительство повысило минимальную зарплату"
    decisions = await decide(local, WEATHER, PENSIONS, russian, " ")
    assert [(each.labels["polarity"], each.action, each.reasons[0]) for each in decisions] == [
        (None, "allow", "not_political"),
        (None, "allow", "polarity_uncertain"),
        (None, "not_assessed", "language_not_measured:polarity"),
        (None, "not_assessed", "empty_text"),
    ]


async def test_abuse_is_flagged_even_far_into_a_long_headline(local):
    abuse = "Shut up you stupid fucking bitch"
    decisions = await decide(local, abuse, f"{WEATHER}. " * 30 + abuse, WEATHER)
    assert [each.action in ("review", "alert") for each in decisions] == [True, True, False]


async def test_a_missing_translator_shows_in_the_decision_and_the_check(local, translators):
    [alone], [decision] = [await decide(local, SWEDISH, knowledge=m) for m in ("off", "always")]
    assert "no_translator" in decision.reasons
    assert decision.model == f"{alone.model}+no-translator"
    assert decision.scores == alone.scores
    assert list(await missing_translators(local, Settings(headlines=translators))) == ["sv to en"]


async def test_inferences_are_given_only_if_asked_and_translated_back_only_for_display(local):
    [hidden] = await decide(local, PENSIONS, translate_back=True)
    [english] = await decide(local, PENSIONS, shown=True)
    [romanian] = await decide(local, PENSIONS, shown=True, translate_back=True)
    assert not hidden.knowledge
    assert english.knowledge.startswith("PersonX is ")
    assert romanian.knowledge == BACK_TEXT
    assert hidden.scores == english.scores == romanian.scores


async def test_a_headline_that_comet_refuses_keeps_its_first_result(local):
    class Refusing:
        async def run(self, model, items):
            if model.name == "comet":
                return Answer("comet-0", [Refusal("model_failed", "")] * len(items))
            return await local.run(model, items)

    [alone], [decision] = (
        await decide(local, BUDGET, knowledge="off"),
        await decide(Refusing(), BUDGET),
    )
    assert "knowledge_failed:comet" in decision.reasons
    assert decision.scores == alone.scores


async def test_on_triton_each_translation_and_inference_is_computed_once_and_expires(
    served, redis_server, local
):
    def lookups():
        sample = REGISTRY.get_sample_value
        return [
            sample("feedwarden_cache_lookups_total", {"model": model, "result": result}) or 0
            for model in ("translator", "comet")
            for result in ("miss", "hit")
        ]

    settings = Settings(
        triton={"url": served.address}, redis={"url": redis_server.url, "ttl": 900, "timeout": 30}
    )
    first, second = (open_engine(settings, remote=True) for _ in range(2))
    before = lookups()
    answers = await asyncio.gather(*(decide(first, PENSIONS, BUDGET) for _ in range(3)))
    answers.append(await decide(second, PENSIONS, BUDGET))
    await asyncio.gather(first.close(), second.close())

    assert [now - then for now, then in zip(lookups(), before, strict=True)] == [2, 6, 2, 6]
    assert all(each == answers[0] for each in answers)
    expected = await decide(local, PENSIONS, BUDGET)
    assert [each.scores for each in answers[0]] == [each.scores for each in expected]
    with redis.from_url(redis_server.url) as client:
        for version in answers[0][0].model.split("+")[2:]:
            lives = [client.ttl(key) for key in client.keys(f"*:{version}:*")]
            assert sum(0 < seconds <= 900 for seconds in lives) == 2


async def test_check_warns_of_the_translator_that_triton_could_not_load(served, translators):
    settings = Settings(
        triton={"url": served.address}, headlines=translators, worker={"kinds": ["headline"]}
    )
    [finding] = [each async for each in _triton(settings) if each.level != "ok"]
    assert finding.level == "warning"
    assert "sv to en" in finding.message
    assert "absent cannot be loaded" in finding.message
