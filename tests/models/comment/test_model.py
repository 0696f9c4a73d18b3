"""The shipped bundle. The cases are model-written and model-labelled."""

import json
import random
from pathlib import Path

import pytest

from feedwarden.models.comment.model import TEXTS_AT_ONCE

CASES = [
    json.loads(line)
    for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()
]
INSULT = "You are a worthless idiot and everyone hates you."


def assess(moderator, *texts):
    return moderator.assess({"id": at, "text": text} for at, text in enumerate(texts))


def diary(days):
    return " ".join(f"On day {day} we walked by the river and had lunch." for day in range(days))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_known_kind_of_fault_gets_the_right_action(moderator, case):
    assert moderator.assess([case])[0].action in case["expect"]


def test_abuse_deep_in_a_long_comment_is_found(moderator):
    clean, abusive = assess(moderator, diary(200), f"{diary(150)} {INSULT} {diary(50)}")
    assert clean.action == "allow"
    assert abusive.action in ("review", "alert")


def test_an_insult_between_friendly_sentences_is_found(moderator):
    [padded] = assess(moderator, f"Lovely photos, thanks for sharing! {INSULT} See you on Sunday.")
    assert padded.action in ("review", "alert")


def test_scores_do_not_depend_on_the_batch(moderator):
    texts = [case["text"] for case in CASES if case["text"].strip()] + [diary(4), diary(9)]
    random.Random(1).shuffle(texts)
    for text, together in zip(texts, assess(moderator, *texts), strict=True):
        [alone] = assess(moderator, text)
        for task, scores in alone.scores.items():
            assert together.scores[task] == pytest.approx(scores, abs=0.01)
            assert sum(scores.values()) == pytest.approx(1, abs=0.001)


def test_a_batch_that_is_read_in_parts_keeps_its_order(moderator):
    rng = random.Random(2)
    kinds = [rng.randrange(3) for _ in range(3 * TEXTS_AT_ONCE)]
    texts = [(f"Thanks for part {at}", f"{INSULT} {at}", " " * at)[k] for at, k in enumerate(kinds)]
    labels = [each.labels["offensive"] for each in assess(moderator, *texts)]
    assert labels == [("not_offensive", "offensive", None)[kind] for kind in kinds]


def test_an_unmeasured_language_has_no_labels_and_is_never_allowed(moderator):
    [german] = assess(moderator, "Der Zug nach Hamburg fährt heute leider etwas später ab.")
    assert (german.action, set(german.labels.values())) == ("not_assessed", {None})
    assert "language_not_measured:offensive" in german.reasons


def test_sentiment_is_read_in_several_languages(moderator):
    liked = ["I love this, thank you!", "Un livre magnifique.", "Отличный день, спасибо!"]
    disliked = [
        "The food was awful.",
        "Un livre ennuyeux et mal écrit.",
        "Ужасный день, всё плохо.",
    ]
    labels = [each.labels["sentiment"] for each in assess(moderator, *liked, *disliked)]
    assert labels == ["positive"] * 3 + ["negative"] * 3
