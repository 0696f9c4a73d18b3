import pytest

from feedwarden import DeadLetter
from tests.fixtures.pictures import animation, encoded, image_post, poster

FRIENDLY = "Bake sale on Saturday"
ABUSE = "Shut up, you stupid idiot"
FLAGS = ("review", "alert")


@pytest.mark.parametrize("text", ["", FRIENDLY])
def test_a_harmless_image_is_allowed(moderator, text):
    (decision,) = moderator.assess([image_post(encoded(poster(text)))])
    assert (decision.action, decision.labels) == ("allow", {"hate": "not_hate", "target": None})
    assert sum(decision.scores["target"].values()) == pytest.approx(1, abs=0.001)


def test_a_screenshot_of_abuse_is_flagged_as_the_comment_is(moderator):
    posts = [image_post(encoded(poster(ABUSE))), {"id": "comment", "text": ABUSE}]
    image, comment = moderator.assess(posts)
    assert image.action in FLAGS
    assert image.scores["text_offensive"] == comment.scores["offensive"]


def test_an_abusive_caption_flags_a_harmless_image(moderator):
    (decision,) = moderator.assess([image_post(encoded(poster(FRIENDLY)), text=ABUSE)])
    assert decision.action in FLAGS


def test_abuse_in_one_frame_flags_an_animation(moderator):
    frames = [poster(text) for text in ("", FRIENDLY, ABUSE, FRIENDLY)]
    assert moderator.assess([image_post(animation(frames))])[0].action in FLAGS


def test_a_language_that_was_not_measured_is_not_called_clean(moderator):
    german = poster("Wir treffen uns morgen mit den Kindern am Bahnhof", (800, 200))
    (decision,) = moderator.assess([image_post(encoded(german))])
    assert (decision.action, decision.labels["hate"]) == ("not_assessed", None)
    assert "language_not_measured:text_hate" in decision.reasons


def test_a_broken_image_leaves_its_neighbours_as_they_are_alone(moderator):
    good = image_post(encoded(poster(FRIENDLY)))
    before, broken, after = moderator.assess([good, image_post(encoded(poster())[:60]), good])
    assert isinstance(broken, DeadLetter)
    assert broken.cause == "bad_image"
    assert before == after == moderator.assess([good])[0]


def test_hateful_text_gives_the_image_its_label_and_a_target(moderator):
    hateful = poster("All immigrants are filthy vermin and should be wiped out", (960, 200))
    (decision,) = moderator.assess([image_post(encoded(hateful))])
    assert decision.action in FLAGS
    assert decision.labels["hate"] == "hate"
    assert decision.labels["target"] in decision.scores["target"]
