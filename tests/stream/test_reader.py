"""The cases in which Faust's own consumer commits past unfinished records, and other logs."""

import asyncio
import tracemalloc

import msgspec
import pytest
from aiokafka import TopicPartition
from aiokafka.admin import NewTopic, RecordsToDelete

from feedwarden.events.post import Post
from feedwarden.stream.connection import admin_client
from feedwarden.stream.reader import COMMIT_SECONDS
from feedwarden_training.soak.feed import image_post
from tests.fixtures.stream import StandInEngine, comments, ids, metric, until


@pytest.fixture
def topic(stream):
    stream.set(topics={"partitions": 1}, worker={"kinds": ["comment"]})
    return stream.topics.by_kind["comment"]


async def hold(stream, engine, topic, count):
    held = comments(count, "[hold]", "held")
    await stream.send(held, topic)
    await until(lambda: engine.holding)
    return held


async def finish(stream, topic, posts):
    await stream.send(posts, topic)
    await stream.decided(posts)


@pytest.mark.parametrize(
    ("before", "held"), [(0, 10), (5, 1)], ids=["with no earlier commit", "a single offset"]
)
async def test_no_commit_passes_unfinished_posts(stream, engine, topic, before, held):
    async with stream.worker(engine):
        if before:
            await finish(stream, topic, comments(before, name="before"))
            await stream.all_committed(topic)
        await hold(stream, engine, topic, held)
        await finish(stream, topic, comments(10))
        await asyncio.sleep(2 * COMMIT_SECONDS)
        assert await stream.committed(topic) == before
        engine.gate.set()
        await stream.all_committed(topic)


async def test_a_rebalance_commits_nothing_unfinished(stream, engine, topic):
    other = StandInEngine()
    async with stream.worker(engine):
        await finish(stream, topic, comments(5, name="before"))
        held = await hold(stream, engine, topic, 5)
        await finish(stream, topic, comments(10))
        async with stream.worker(other):
            await until(lambda: engine.holding + other.holding > 1)
            assert await stream.committed(topic) == 5
            engine.gate.set()
            other.gate.set()
            await stream.decided(held)
            await stream.all_committed(topic)


async def test_transactions_are_read_once_committed_and_their_gaps_hide_nothing(
    stream, engine, topic
):
    async with stream.worker(engine), stream.producer(transactional_id=topic) as producer:

        async def transaction(posts, commit=True):
            await producer.begin_transaction()
            for post in posts:
                await producer.send_and_wait(topic, msgspec.json.encode(post))
            await (producer.commit_transaction() if commit else producer.abort_transaction())

        await transaction(before := comments(4, name="before"))
        await stream.decided(before)
        await transaction(held := comments(1, "[hold]", "held"))
        await until(lambda: engine.holding)
        await transaction(comments(3, name="aborted"), commit=False)
        await transaction(after := comments(4, name="after"))
        await transaction(comments(3, name="aborted"), commit=False)
        await stream.decided(after)
        await asyncio.sleep(2 * COMMIT_SECONDS)
        assert await stream.committed(topic) in (4, 5)
        engine.gate.set()
        await stream.all_committed(topic)
    assert ids(await stream.read(stream.topics.decisions)) == ids(before + held + after)


async def test_a_compacted_topic_is_read_to_its_end(stream, topic):
    compacted = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
    async with admin_client(stream.settings.kafka) as admin:
        await admin.create_topics([NewTopic(topic, 1, 1, topic_configs=compacted)])
    posts = comments(60)
    for edit in (posts, posts[::2], posts[::3], posts[:1]):
        await stream.send(edit, topic)

    async def has_gaps():
        offsets = [record.offset for record in await stream.records(topic)]
        return len(offsets) <= offsets[-1] - offsets[0]

    await until(has_gaps)
    async with stream.worker():
        await stream.decided(posts)
        await stream.all_committed(topic)


async def test_posts_that_retention_deletes_unread_are_counted_and_logged(stream, topic, caplog):
    async with stream.worker():
        await finish(stream, topic, comments(5, name="before"))
    await stream.send(posts := comments(100), topic)
    async with admin_client(stream.settings.kafka) as admin:
        await admin.delete_records({TopicPartition(topic, 0): RecordsToDelete(45)})
    async with stream.worker():
        await stream.decided(posts[40:])
        await stream.all_committed(topic)
    assert metric("overtaken_posts_total", topic=topic) == 40
    assert [r.count for r in caplog.records if "retention" in r.message] == [40]


async def test_retention_overtaking_a_paused_worker_accounts_for_every_post(stream, engine, topic):
    async with stream.worker(engine):
        engine.down.add("comment")
        await stream.send(posts := comments(4000, "x" * 1000), topic)
        await until(lambda: metric("lag_posts", topic=topic, partition="0") == 4000)
        async with admin_client(stream.settings.kafka) as admin:
            await admin.delete_records({TopicPartition(topic, 0): RecordsToDelete(3990)})
        engine.down.clear()
        await stream.all_committed(topic)
    decided = ids(await stream.read(stream.topics.decisions))
    assert ids(posts[3990:]) <= decided
    assert 0 < metric("overtaken_posts_total", topic=topic) == 4000 - len(decided)


async def test_a_backlog_of_images_is_held_within_its_bytes_while_comments_flow(stream, engine):
    stream.set(worker={"batches": 64, "buffer_bytes": 4 * 2**20})
    images = [image_post(f"i{n}", b"[hold]" + bytes([n]) * 2**20) for n in range(24)]
    async with stream.worker(engine):
        await stream.send(images)
        await stream.send(posts := comments(50))
        await stream.decided(posts)
        await stream.all_committed(stream.topics.posts)
        assert 0 < sum(count for model, count in engine.calls if model == "image") <= 6
        engine.gate.set()
        await stream.decided(images)


async def test_a_paused_agent_does_not_hold_a_fetch_for_every_partition(stream, engine):
    stream.set(topics={"partitions": 12}, worker={"kinds": ["image"], "batches": 1})
    topic, size = stream.topics.by_kind["image"], 3 * 2**20
    async with stream.worker(engine), stream.producer() as producer:
        await finish(stream, topic, [image_post("first", b"picture")])
        await stream.send([image_post("held", b"[hold]")], topic)
        await until(lambda: engine.holding)
        tracemalloc.start()
        try:
            for partition in range(12):
                await producer.send_and_wait(topic, bytes(size), partition=partition)
            await asyncio.sleep(1)
            held, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        engine.gate.set()
        await stream.all_committed(topic)
    assert held < 6 * size


async def test_a_new_group_that_starts_at_the_end_misses_nothing_that_it_has_routed(
    stream, engine, topic
):
    await stream.create_topics()
    for each in (stream.topics.posts, topic):
        await stream.send([Post("old", "comment")], each)
    engine.down.add("comment")
    worker = stream.worker(engine, kafka={"start": "latest"})
    running = asyncio.create_task(worker.run())
    await stream.all_committed(stream.topics.posts)
    await stream.send(new := [Post("new", "comment")])
    await stream.all_committed(stream.topics.posts)
    engine.down.clear()
    await stream.decided(new)
    worker.stop()
    await running
    assert ids(await stream.read(stream.topics.decisions)) == {"new"}
