from feedwarden import Settings
from feedwarden.models.bundle import shipped_bundle
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.comet import CometModel, prompts_for
from feedwarden.models.headline.relations import NO_TAIL, RELATIONS, join_tails, split_tails
from feedwarden.models.headline.spec import MAX_CHARS, Event
from tests.fixtures.marian import ROMANIAN


def load(**headlines):
    return CometModel(shipped_bundle("comet"), Settings(headlines=headlines), Hardware(threads=1))


def test_the_student_writes_nine_tails_that_follow_the_headline():
    texts = ["Gunman kills five at a school", "Senator wins the election", "", "語" * MAX_CHARS]
    together = load().predict([*map(Event, texts)])
    assert [len(each.tails) for each in together] == [len(RELATIONS)] * len(texts)
    killing, winning = (dict(zip(RELATIONS, each.tails, strict=True)) for each in together[:2])
    assert (killing["xAttr"], killing["oReact"]) == ("violent", "sad")
    assert winning["xReact"] == "happy"


def test_inferences_do_not_depend_on_the_batch():
    words = "Senate leaders clash over the plan to cut taxes as voters in Ohio head to the polls"
    events = [Event(words[at:]) for at in range(0, 72, 3)]
    model = load()
    assert model.predict(events) == [model.predict([each])[0] for each in events]


def test_another_checkpoint_is_asked_once_for_each_relation(marian):
    model = load(comet={"model": marian, "prompt": "{text} {relation} [GEN]"})
    answers = model.predict([*map(Event, ROMANIAN)])
    assert [each.tails for each in answers] == [[text] * 9 for text in ROMANIAN.values()]
    assert model.version != load(comet={"model": marian}).version


def test_braces_in_a_headline_stay_text():
    prompts = prompts_for("{text} {relation} [GEN]", "a {relation} {0}")
    assert prompts == [f"a {{relation}} {{0}} {relation} [GEN]" for relation in RELATIONS]


def test_too_few_or_too_many_tails_still_give_one_per_relation():
    assert split_tails("brave. | | to win") == ["brave", NO_TAIL, "to win", *[NO_TAIL] * 6]
    assert split_tails(join_tails(["a|b"] * 12)) == ["a b"] * len(RELATIONS)
