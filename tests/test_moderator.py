from concurrent.futures import ThreadPoolExecutor

import pytest

from feedwarden import DeadLetter, Decision, Moderator, Post, Settings


def test_outcomes_keep_the_order_of_posts_and_a_bad_one_spoils_no_other(moderator):
    outcomes = moderator.assess(
        [
            {"id": "a", "text": "Good morning"},
            {"id": "b", "kind": "video", "text": ""},
            Post("c", "headline", "Council opens a new library"),
            {"id": "d", "image": "absent.png"},
            "not a post",
            Post("f", "comment", "Good evening"),
        ]
    )
    assert [each.post_id for each in outcomes] == ["a", "b", "c", "d", None, "f"]
    assert [type(each) for each in outcomes[:3]] == [Decision, DeadLetter, Decision]
    assert [type(each) for each in outcomes[3:]] == [DeadLetter, DeadLetter, Decision]


async def test_it_works_inside_an_event_loop_and_from_many_threads(moderator):
    posts = [[{"id": at, "text": f"Thank you, number {at}"}] for at in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(moderator.assess, posts)) == list(map(moderator.assess, posts))


def test_misuse_is_explained():
    with Moderator(Settings()) as moderator, pytest.raises(TypeError, match="list of posts"):
        moderator.assess({"id": "a", "text": "hi"})
    with pytest.raises(RuntimeError, match="closed"):
        moderator.assess([{"id": "a", "text": "hi"}])
