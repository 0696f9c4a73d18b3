import json

import msgspec
from aiokafka import ConsumerRecord
from aiokafka.partitioner import DefaultPartitioner
from hypothesis import example, given, settings
from hypothesis import strategies as st

from feedwarden.errors import BadPost
from feedwarden.events.dead_letter import DeadLetter
from feedwarden.events.post import MAX_META_BYTES, MAX_TEXT_CHARS, Post, read_post
from feedwarden.stream.producer import _by_partition
from feedwarden.stream.records import MAX_COPIED_BYTES, arrival, dead_letter, keyed, post_record
from feedwarden.stream.tailing import as_line
from feedwarden.stream.topics import KAFKA_DEFAULT_BYTES

anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
near_posts = st.fixed_dictionaries(
    {"id": st.text(min_size=1) | anything, "text": st.text() | anything},
    optional={"kind": st.sampled_from(["comment", "headline", "x"]), "meta": anything},
)
values = st.none() | st.binary() | near_posts.map(lambda post: json.dumps(post).encode())
LARGEST = Post("\0" * 512, "comment", "\0" * MAX_TEXT_CHARS, meta="x" * (MAX_META_BYTES - 2))


def record(value, headers=()):
    return ConsumerRecord("posts", 3, 7, 5000, 0, None, value, None, -1, 0, headers)


@given(values)
@example(msgspec.json.encode(LARGEST))
@example(b"[" * MAX_COPIED_BYTES)
@example(b'{"id": "a", "text": "b", "other": ' + b"[" * 400_000)
@settings(derandomize=True, max_examples=300, deadline=None)
def test_any_value_is_forwarded_unchanged_or_dead_lettered_and_fits_a_default_topic(value):
    try:
        post = read_post(value)
    except BadPost as fault:
        _, written, _ = keyed(None, dead_letter(record(value), fault))
        letter = msgspec.json.decode(written, type=DeadLetter)
        assert (letter.value, letter.source.partition, letter.source.offset) == (value, 3, 7)
    else:
        _, written, _ = post_record(post, record(value))
        assert read_post(written) == post
    assert len(written) < KAFKA_DEFAULT_BYTES


@given(st.none() | st.binary() | st.text("0123456789").map(str.encode))
@settings(derandomize=True, deadline=None)
def test_any_arrival_header_gives_a_time(value):
    assert arrival(record(b"", [("feedwarden-arrival", value)])) >= 0


@given(st.binary(), st.integers(1, 100))
@settings(derandomize=True, deadline=None)
def test_any_key_has_the_partition_that_other_clients_give_it(key, count):
    [partition] = _by_partition([(key, b"", [])], count)
    assert partition == DefaultPartitioner()(key, range(count), range(count))


def test_a_forwarded_post_keeps_its_arrival_time():
    *_, headers = post_record(Post("a", "comment"), record(b""))
    later = record(b"", headers)
    later.timestamp = 9000
    assert arrival(later) == 5


@given(st.text() | st.just("\x1b[2J\x9b\u202e"))
@settings(derandomize=True, deadline=None)
def test_a_tailed_record_is_the_same_json_on_one_harmless_line(text):
    line = as_line(json.dumps({"text": text}, ensure_ascii=False, indent=1).encode()).decode()
    assert json.loads(line) == {"text": text}
    assert len(line.splitlines()) == 1
    assert not set(line) & set("\x1b\x9b\u202e")
