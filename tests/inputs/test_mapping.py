import json
import re
import tomllib
from pathlib import Path

import pytest

from feedwarden.errors import BadPost
from feedwarden.events.post import Post
from feedwarden.inputs.mapping import post_reader
from feedwarden.settings.input import InputSettings

PAGE = (Path(__file__).parents[2] / "docs" / "files.md").read_text("utf-8")


def documented(feed):
    """The example record and the settings under a heading of the manual."""
    record, table = re.findall(r"```\w+\n(.*?)```", PAGE.split(f"### {feed}")[1], re.DOTALL)[:2]
    return json.loads(record), tomllib.loads(table)["input"]


def from_topic(record, settings):
    return post_reader(InputSettings(**settings))(json.dumps(record).encode(), None)


BLUESKY = Post(
    id="at://did:plc:ana/app.bsky.feed.post/3lj1",
    kind="comment",
    text="Kako lep dan!",
    lang="sl",
    author="did:plc:ana",
    created_at="2025-03-01T10:00:00.000Z",
)
MASTODON = Post(
    id="114087",
    kind="comment",
    text="Food\nFish & chips #friday",
    lang="en",
    author="ana@example.social",
    created_at="2025-03-01T10:00:00.000Z",
    meta="https://example.social/@ana/114087",
)


@pytest.mark.parametrize(("feed", "post"), [("Bluesky", BLUESKY), ("Mastodon", MASTODON)])
def test_the_manuals_mappings_read_topics_and_files_alike(read, feed, post):
    record, settings = documented(feed)
    assert from_topic(record, settings) == post
    assert read("feed.jsonl", json.dumps(record), **settings) == [post]


def test_jetstream_events_that_are_not_posts_are_skipped():
    record, settings = documented("Bluesky")
    deletion = record | {"commit": {"operation": "delete", "rkey": "3lj1"}}
    identity = {"did": "did:plc:ana", "kind": "identity", "identity": {"handle": "ana.example"}}
    assert from_topic(deletion, settings) is from_topic(identity, settings) is None


def test_a_template_gives_no_half_made_id_or_address():
    record, settings = documented("Bluesky")
    settings["image"] = "https://cdn.example/{did}/{commit.record.embed.images.0.image.ref.$link}"
    assert from_topic(record, settings) == BLUESKY

    images = [{"alt": "a lake", "image": {"ref": {"$link": "bafk"}}}, {"alt": "a boat"}]
    record["commit"]["record"]["embed"] = {"images": images}
    post = from_topic(record, settings)
    assert (post.kind, post.image) == ("image", "https://cdn.example/did:plc:ana/bafk")
    assert post.text == "Kako lep dan!\na lake\na boat"

    del record["commit"]["rkey"]
    with pytest.raises(BadPost, match="id"):
        from_topic(record, settings)


def test_a_boost_is_read_by_what_it_boosts_and_only_html_loses_its_tags():
    record, settings = documented("Mastodon")
    boosted = {"spoiler_text": "<you fool>", "content": "<p>id<b>iot</b></p><p>1 &lt; 2</p>"}
    boost = record | {"content": "", "spoiler_text": "", "reblog": boosted}
    assert from_topic(boost, settings).text == "<you fool>\nidiot\n\n1 < 2"


def test_a_table_has_nested_fields_as_dotted_columns(read):
    posts = read("a.csv", "Body,User.Name\nhello,ana\n", text="body", author="user.name")
    assert posts == [Post("1", "comment", "hello", author="ana")]


def test_a_mapping_that_finds_nothing_refuses_the_post():
    with pytest.raises(BadPost, match="needs `text`"):
        from_topic({"id": 1, "body": "hello", "text": "other"}, {"text": "bdoy"})
