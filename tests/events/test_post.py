import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedwarden.errors import BadPost
from feedwarden.events.post import (
    MAX_META_BYTES,
    MAX_POST_BYTES,
    MAX_TEXT_CHARS,
    Post,
    as_post,
    post_id_of,
    read_post,
)

SECRET = "my private words"


def encoded(**fields):
    return json.dumps({"id": "a", "text": SECRET} | fields).encode()


def test_unknown_fields_are_ignored_and_numbers_serve_as_names():
    post = read_post(encoded(id=7, author=9, likes=3, meta={"thread": [1]}))
    assert post == Post("7", "comment", SECRET, author="9", meta={"thread": [1]})


def test_the_kind_is_the_posts_then_the_topics_then_inferred():
    assert read_post(encoded(kind="comment"), "headline").kind == "comment"
    assert read_post(encoded(), "headline").kind == "headline"
    assert read_post(encoded(image="data:,")).kind == "image"


REFUSED = {
    "tombstone": (None, "malformed"),
    "cut short": (encoded()[:-3], "malformed"),
    "not UTF-8": (b'{"id": "a", "text": "\xff"}', "malformed"),
    "not an object": (b'["a"]', "malformed"),
    "text of the wrong type": (encoded(text=[SECRET]), "malformed"),
    "no text": (encoded(text=None), "malformed"),
    "empty id": (encoded(id=""), "malformed"),
    "a later version": (encoded(version=2), "malformed"),
    "an image that would go unseen": (encoded(kind="comment", image="data:,"), "malformed"),
    "an image post without one": (encoded(kind="image"), "malformed"),
    "unknown kind": (encoded(kind=SECRET), "unknown_kind"),
    "long text": (encoded(text="x" * (MAX_TEXT_CHARS + 1)), "too_large"),
    "long id": (encoded(id="x" * 513), "too_large"),
    "large meta": (encoded(meta="x" * MAX_META_BYTES), "too_large"),
    "deep meta": (encoded(meta=json.loads("[" * 40 + "]" * 40)), "too_large"),
    "large record": (b" " * (MAX_POST_BYTES + 1), "too_large"),
}


@pytest.mark.parametrize(("value", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_post_is_refused_with_a_cause_that_does_not_quote_it(value, cause):
    with pytest.raises(BadPost) as refusal:
        read_post(value)
    assert refusal.value.cause == cause
    assert SECRET not in str(refusal.value)


def test_a_refused_post_keeps_its_id_where_it_has_one():
    assert post_id_of(encoded(kind="video")) == "a"
    assert post_id_of(b"{") is None


@pytest.mark.parametrize("fields", [{"id": "a", "text": "\ud800"}, {"id": "a", "text": object()}])
def test_python_values_that_json_cannot_hold_are_refused(fields):
    with pytest.raises(BadPost, match="malformed"):
        as_post(fields)


@given(st.text(min_size=1), st.text(), st.sampled_from(["comment", "headline"]), st.booleans())
@settings(derandomize=True, deadline=None)
def test_any_text_is_read_back_exactly(post_id, text, kind, escaped):
    value = json.dumps({"id": post_id, "kind": kind, "text": text}, ensure_ascii=escaped)
    assert read_post(value.encode()) == as_post(Post(post_id, kind, text))
    assert read_post(value.encode()).text == text


@given(st.integers(0, 60), st.integers(0, 4), st.binary(max_size=4))
@settings(derandomize=True, max_examples=500, deadline=None)
def test_a_damaged_record_is_a_post_or_a_bad_post(at, removed, inserted):
    whole = encoded(kind="comment", meta=[1])
    try:
        assert read_post(whole[:at] + inserted + whole[at + removed :]).id
    except BadPost as fault:
        assert fault.detail
