import asyncio
import base64
import json

import pytest
from aiokafka.partitioner import DefaultPartitioner

from feedwarden.errors import SetupError
from feedwarden.events.post import MAX_IMAGE_BYTES, MAX_POST_BYTES, Post
from feedwarden.stream.reader import COMMIT_SECONDS
from feedwarden_training.soak.faults import limit_records
from feedwarden_training.soak.feed import image_post
from tests.fixtures.image_host import image_host
from tests.fixtures.stream import StandInEngine, comments, ids, until


async def test_each_kind_is_routed_decided_and_keyed_as_other_clients_would(stream, engine):
    posts = [
        *comments(2000),
        Post("h", "headline", "Budget passes", meta={"feed": [1]}),
        image_post("i", bytes(MAX_IMAGE_BYTES)),
    ]
    await stream.send(posts)
    async with stream.worker(engine):
        await stream.send([b'{"id": "direct", "text": "News"}'], stream.topics.by_kind["headline"])
        decisions = await stream.decided([*posts, Post("direct", "headline")])
    by_id = {decision["post_id"]: decision for decision in decisions}
    assert len(decisions) == len(by_id)
    kinds = [by_id[name]["kind"] for name in ("c0", "h", "i", "direct")]
    assert kinds == ["comment", "headline", "image", "headline"]
    assert by_id["h"]["meta"] == {"feed": [1]}
    assert "Budget" not in str(by_id["h"])
    assert ids(await stream.read(stream.topics.by_kind["image"]), "id") == {"i"}
    assert len(engine.calls) < 100
    for record in await stream.records(stream.topics.decisions):
        assert record.key.decode() == json.loads(record.value)["post_id"]
        assert record.partition == DefaultPartitioner()(record.key, [0, 1], [0, 1])
    assert await stream.committed(stream.topics.posts) == len(posts)


@pytest.mark.parametrize("through", ["router", "agent"])
async def test_a_bad_record_is_dead_lettered_with_its_place_and_spares_its_neighbours(
    stream, through
):
    stream.set(worker={"kinds": ["comment"]})
    bad = {
        b"{not json": "malformed",
        b"": "malformed",
        None: "malformed",
        b"\xff\xfe": "malformed",
        b'{"id": "typed", "text": 5}': "malformed",
        b'{"id": "deep", "text": "", "meta": ' + b"[" * 100_000: "malformed",
        b'{"id": "video", "kind": "video"}': "unknown_kind",
        json.dumps({"id": "long", "text": "x" * 600_000}).encode(): "too_large",
    }
    topic = stream.topics.by_kind["comment"]
    if through == "router":
        topic, bad[b" " * (MAX_POST_BYTES + 1)] = stream.topics.posts, "too_large"
    async with stream.worker(), stream.producer() as producer:
        for number, value in enumerate(bad):
            await producer.send(topic, b'{"id": "%d", "text": ""}' % number, partition=1)
            await producer.send(topic, value, key=b"k", partition=1)
        await stream.decided([Post(str(number), "comment") for number in range(len(bad))])
        await stream.all_committed(topic)
    letters = sorted(
        await stream.read(stream.topics.dead_letters), key=lambda x: x["source"]["offset"]
    )
    for number, (letter, (value, cause)) in enumerate(zip(letters, bad.items(), strict=True)):
        assert letter["cause"] == cause
        assert letter["source"] == {"topic": topic, "partition": 1, "offset": 2 * number + 1}
        copied = value is not None and len(value) < 500_000
        assert letter["value"] == (base64.b64encode(value).decode() if copied else None)
    assert ids(letters) == {None, "typed", "video", "long"}


async def test_a_feeds_own_topic_is_read_through_the_field_mapping(stream):
    stream.set(
        topics={"posts": stream.topics.posts + "-firehose"},
        input={"id": "uri", "text": "record.body", "skip": {"op": ["delete"]}},
    )
    async with stream.worker():
        await stream.send(
            [b'{"uri": "gone", "op": "delete"}', b'{"uri": "u", "record": {"body": "[hate]"}}']
        )
        decisions = await stream.decided([Post("u", "comment")])
        await stream.all_committed(stream.topics.posts)
    assert [decision["action"] for decision in decisions] == ["alert"]
    assert not await stream.read(stream.topics.dead_letters)


async def test_a_post_that_was_mapped_when_it_was_sent_is_not_mapped_again(stream):
    stream.set(input={"text": "text:html"}, decisions={"include_text": True})
    async with stream.worker():
        await stream.send([Post("sent", "comment", "a <b> c"), b'{"id": "raw", "text": "<b>d"}'])
        decisions = await stream.wait_for(stream.topics.decisions, lambda got: len(got) == 2)
    assert ids(decisions, "text") == {"a <b> c", "d"}


@pytest.mark.parametrize(
    ("refusing", "waiting"),
    [
        ("comments", "posts"),
        ("dead-letters", "posts"),
        ("decisions", "comments"),
        ("alerts", "comments"),
    ],
)
async def test_nothing_is_committed_while_an_output_topic_refuses_writes(stream, refusing, waiting):
    stream.set(worker={"kinds": ["comment"]}, topics={"partitions": 1})
    prefix = stream.settings.topics.prefix
    async with stream.worker() as worker:
        await limit_records(stream.settings, f"{prefix}.{refusing}", 1)
        await asyncio.sleep(0.5)
        await stream.send([*comments(3, "[hate]"), b"bad"])
        await until(lambda: refusing in str(worker.waiting_for()))
        await asyncio.sleep(2 * COMMIT_SECONDS)
        assert await stream.committed(f"{prefix}.{waiting}") == 0
        await limit_records(stream.settings, f"{prefix}.{refusing}", 2**20)
        await stream.all_committed(f"{prefix}.posts")
        await stream.all_committed(f"{prefix}.comments")
        assert not worker.waiting_for()
    assert len(await stream.read(stream.topics.decisions)) == 3
    assert len(await stream.read(stream.topics.dead_letters)) == 1
    assert [alert["count"] for alert in await stream.read(stream.topics.alerts)] == [3]


async def test_a_worker_takes_no_partitions_until_it_has_reached_its_model(stream, engine):
    stream.set(worker={"kinds": ["comment"]})
    engine.down.add("comment")
    newcomer = stream.worker(engine)
    running = asyncio.create_task(newcomer.run())
    async with stream.worker():
        await stream.send(posts := comments(100))
        await stream.decided(posts)
        assert newcomer.waiting_for() == ["assessing comments: the test took it down"]
    newcomer.stop()
    await running


async def test_workers_join_and_leave_under_load_without_loss_or_repeats(stream):
    stream.set(worker={"kinds": ["comment"], "drain_seconds": 20})
    engines, posts = [StandInEngine(), StandInEngine()], []

    async def feed(stop):
        while not stop.is_set():
            posts.extend(burst := comments(200, name=f"{len(posts)}-"))
            await stream.send(burst)

    stop = asyncio.Event()
    async with stream.worker(engines[0], kafka={"session_timeout": 10}):
        feeding = asyncio.create_task(feed(stop))
        await until(lambda: engines[0].calls)
        async with stream.worker(engines[1], kafka={"session_timeout": 10}):
            await until(lambda: len(engines[1].calls) > 3)
        stop.set()
        await feeding
        await stream.decided(posts)
    assert len(await stream.read(stream.topics.decisions)) == len(posts)


async def test_a_bug_stops_the_worker_and_commits_nothing(stream):
    stream.set(worker={"kinds": ["comment"]})
    with pytest.raises(ValueError, match="raise"):
        async with stream.worker() as worker:
            await stream.send(comments(1, "[raise]"))
            await worker.wait()
    assert await stream.committed(stream.topics.by_kind["comment"]) == 0


async def test_a_slow_image_host_holds_up_only_its_own_posts(stream):
    async with image_host() as slow, image_host() as quick, image_host() as unlisted:
        stream.set(fetch={"hosts": [slow.address, quick.address], "timeout": 90})
        stream.set(topics={"partitions": 1})
        stuck = [Post(f"s{n}", "image", image=f"{slow.url}/asleep/{n}") for n in range(100)]
        fine = [Post("same", "image", image=f"{quick.url}/ok/"), image_post("same", b"/ok/")]
        bad = [
            Post("404", "image", image=f"{quick.url}/404/"),
            Post("unlisted", "image", image=f"{unlisted.url}/ok/"),
            Post("path", "image", image=__file__),
        ]
        async with stream.worker():
            await stream.send(stuck + fine + bad)
            decisions = await stream.wait_for(stream.topics.decisions, lambda got: len(got) == 2)
            letters = await stream.wait_for(stream.topics.dead_letters, lambda got: len(got) == 3)
            await asyncio.sleep(2 * COMMIT_SECONDS)
            assert await stream.committed(stream.topics.by_kind["image"]) == 0
            slow.awake.set()
            await stream.decided(stuck)
            await stream.all_committed(stream.topics.by_kind["image"])
    assert len(ids(decisions, "id")) == 1
    assert {letter["post_id"]: letter["cause"] for letter in letters} == {
        "404": "image_unavailable",
        "unlisted": "image_not_allowed",
        "path": "image_not_allowed",
    }


async def test_a_shadow_decides_live_traffic_and_writes_nothing_else(stream):
    stream.set(worker={"kinds": ["comment"]})
    posts, topic = comments(50, "[hate]"), stream.topics.by_kind["comment"]
    async with (
        stream.worker(),
        stream.worker(StandInEngine("candidate"), worker={"shadow": "next"}) as shadow,
    ):
        await stream.send([b"bad"], topic)
        await stream.send([b"bad", *posts])
        shadowed = await stream.decided(posts, shadow.topics.decisions)
        await stream.decided(posts)
    assert shadow.topics.decisions == f"{stream.topics.decisions}.next"
    assert (ids(shadowed, "model"), ids(shadowed, "action")) == ({"candidate"}, {"alert"})
    for output in (stream.topics.decisions, stream.topics.alerts):
        assert ids(await stream.read(output), "model") == {"v1"}
    assert len(await stream.records(topic)) == 51
    assert len(await stream.read(stream.topics.dead_letters)) == 2


@pytest.mark.parametrize("topics", [{"create": False}, {"replication": 3}])
async def test_topics_that_cannot_be_created_are_named_for_an_administrator(stream, topics):
    with pytest.raises(SetupError) as raised:
        await stream.worker(topics=topics).run()
    commands = str(raised.value).splitlines()[1:]
    assert len(commands) == 7
    [images] = [command for command in commands if ".images --partitions 2" in command]
    assert "max.message.bytes=16777216" in images
