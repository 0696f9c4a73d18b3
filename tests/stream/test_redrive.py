import json

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from feedwarden.events.post import Post
from feedwarden.stream.connection import admin_client
from feedwarden.stream.redrive import redrive
from feedwarden_training.soak.faults import limit_records
from feedwarden_training.soak.feed import image_post
from tests.fixtures.image_host import image_host
from tests.fixtures.stream import ids


def letters(stream, count):
    return stream.wait_for(stream.topics.dead_letters, lambda got: len(got) == count)


async def test_dead_letters_are_retried_once_even_those_too_large_to_copy(stream):
    stream.set(topics={"partitions": 1})
    images = stream.topics.by_kind["image"]
    await stream.create_topics()
    await limit_records(stream.settings, images, 2**20)
    async with image_host() as host:
        expired, large = (image_post(name, bytes(2**21)) for name in ("expired", "large"))
        by_url = Post("url", "image", image=f"{host.url}/ok/")
        async with stream.worker():
            await stream.send([expired, large, by_url, b"never valid"])
            first = {letter["post_id"]: letter for letter in await letters(stream, 4)}
        assert (first["large"]["cause"], first["large"]["value"]) == ("too_large", None)

        await limit_records(stream.settings, images, 2**24)
        async with admin_client(stream.settings.kafka) as admin:
            await admin.delete_records({TopicPartition(stream.topics.posts, 0): RecordsToDelete(1)})
        planned = await redrive(stream.settings, dry_run=True)
        tally = await redrive(stream.settings)
        async with stream.worker(fetch={"hosts": [host.address]}):
            decisions = await stream.decided([large, by_url])
    assert tally == planned
    assert tally.sent == {"too_large": 1, "image_not_allowed": 1}
    assert tally.refused == {"malformed": 1}
    assert [letter.post_id for letter in tally.gone] == ["expired"]
    assert len(decisions) == 2

    second = await redrive(stream.settings)
    assert (second.sent, second.refused, second.gone) == ({}, {"malformed": 1}, [])
    chosen = await redrive(stream.settings, "too_large", again=True, dry_run=True)
    assert (chosen.sent, chosen.refused) == ({"too_large": 1}, {})


async def test_a_fixed_mapping_rescues_posts_without_writing_to_the_feeds_topic(stream):
    async with stream.worker(worker={"kinds": ["comment"]}):
        await stream.send([json.dumps({"uri": "u", "body": "hello"}).encode()])
        await letters(stream, 1)
        stream.set(input={"id": "uri", "text": "body"})
        await redrive(stream.settings)
        assert ids(await stream.wait_for(stream.topics.decisions, len)) == {"u"}
    assert len(await stream.records(stream.topics.posts)) == 1
