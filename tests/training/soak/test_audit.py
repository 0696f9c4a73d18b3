"""The soak's figure is only as good as its audit."""

from types import SimpleNamespace

import msgspec
import pytest

from feedwarden.errors import BadPost
from feedwarden.events.decision import Decision
from feedwarden.events.post import Post, post_id_of, read_post
from feedwarden.settings import Settings
from feedwarden.stream.topics import Topics
from feedwarden_training.soak.audit import Audit
from feedwarden_training.soak.feed import Expected, Feed


def decision(post_id, decision_id):
    return Decision(
        id=decision_id,
        post_id=post_id,
        kind="comment",
        action="allow",
        reasons=[],
        language=None,
        code_mixed=False,
        labels={},
        scores={},
        model="m",
        policy="p",
    )


def test_each_way_of_breaking_the_promise_is_found():
    audit = Audit(topics := Topics(Settings()))
    for topic, event in (
        (topics.decisions, decision("repeated", "a")),
        (topics.decisions, decision("repeated", "a")),
        (topics.decisions, decision("changed", "b")),
        (topics.decisions, decision("changed", "c")),
        (topics.decisions, decision("bad", "d")),
        (topics.dead_letters, {"post_id": "lost", "cause": "malformed", "detail": ""}),
    ):
        audit.note(SimpleNamespace(topic=topic, value=msgspec.json.encode(event)))
    assert audit.breaches(Expected({"repeated", "changed", "lost"}, {"changed"}, {"bad"})) == {
        "posts without a decision": {"lost"},
        "alerts missing": {"changed"},
        "dead letters missing": {"bad"},
        "good posts dead-lettered": {"lost"},
        "bad posts decided": {"bad"},
        "repeats with another id": {"changed"},
    }


def test_the_feed_expects_one_outcome_of_every_record():
    feed = Feed(seed=1)
    records = list(feed.take(5000))
    expected = feed.expected
    assert len(expected.decided) + len(expected.dead_lettered) == len(records)
    assert set() < expected.alerted < expected.decided
    broken = [record for record in records if not isinstance(record, Post)]
    assert broken
    for record in broken:
        with pytest.raises(BadPost):
            read_post(record)
        assert (post_id_of(record) or record.decode()) in expected.dead_lettered
