import asyncio

import pytest

from feedwarden.events.post import Post
from feedwarden.services.redis import Redis
from feedwarden.stream.reader import COMMIT_SECONDS
from feedwarden_training.soak.faults import corrupt, limit_records
from tests.fixtures.stream import StandInEngine, comments, ids, until


@pytest.fixture(autouse=True)
def only_comments(stream):
    stream.set(worker={"kinds": ["comment"]})


def named(alerts):
    return {post_id for alert in alerts for post_id in alert["post_ids"]}


async def test_a_raid_on_two_workers_gives_a_few_alerts_that_name_every_post(stream):
    stream.set(worker={"alert_interval": 600, "drain_seconds": 20})
    engines, raid = [StandInEngine(), StandInEngine()], comments(1001, "[hate]")
    async with stream.worker(engines[0]), stream.worker(engines[1]):
        await stream.send([Post("c0", "comment", "[hate]", author="mallory")])
        [first] = await stream.wait_for(stream.topics.alerts, len)
        await stream.all_committed(stream.topics.by_kind["comment"])
        for start in range(1, 1001, 100):
            await stream.send(raid[start : start + 100])
        decisions = await stream.decided(raid)
        await asyncio.sleep(2 * COMMIT_SECONDS)
        assert len(await stream.read(stream.topics.alerts)) == 1
        assert await stream.committed(stream.topics.by_kind["comment"]) == 1
    alerts = await stream.read(stream.topics.alerts)
    assert all(engine.calls for engine in engines)
    assert ids(decisions, "action") == {"alert"}
    assert (first["author"], first["passage"], first["count"]) == ("mallory", "[hate]", 1)
    assert len(alerts) == len(ids(alerts, "id")) == 3
    assert len(ids(alerts, "group")) == 1
    assert max(ids(alerts, "count")) == 1001
    assert named(alerts) == ids(raid)


async def test_a_replayed_post_repeats_its_ids_and_is_counted_once(stream):
    async with stream.worker():
        for count in (1, 2):
            await stream.send(comments(1, "[hate]"))
            alerts = await stream.wait_for(stream.topics.alerts, lambda got, n=count: len(got) == n)
    assert alerts[0] == alerts[1]
    assert len(ids(await stream.read(stream.topics.decisions), "id")) == 1


async def test_a_group_is_not_marked_until_its_alert_is_delivered(stream):
    stream.set(worker={"alert_interval": 600})
    async with stream.worker() as worker:
        await limit_records(stream.settings, stream.topics.alerts, 1)
        await asyncio.sleep(0.5)
        await stream.send(comments(1, "[hate]"))
        await until(lambda: "alerts" in str(worker.waiting_for()))
    await limit_records(stream.settings, stream.topics.alerts, 2**20)
    async with stream.worker():
        assert named(await stream.wait_for(stream.topics.alerts, len)) == {"c0"}


@pytest.mark.parametrize("fault", ["down", "frozen", "garbage", "off"])
async def test_every_post_is_named_whatever_happens_to_redis(stream, fault):
    raid = comments(200, "[hate]")
    with Redis() as redis:
        async with stream.worker(redis={"url": "" if fault == "off" else redis.url}) as worker:
            await stream.send(raid[:100])
            await stream.wait_for(stream.topics.alerts, lambda got: len(named(got)) == 100)
            if fault == "down":
                redis.kill()
            elif fault == "frozen":
                redis.pause()
            else:
                await corrupt(redis.url)
            await stream.send([*raid[100:], Post("new", "comment", "[hate] other")])
            alerts = await stream.wait_for(stream.topics.alerts, lambda got: len(named(got)) == 201)
            assert not worker.waiting_for()
    assert max(ids(alerts, "count")) == 200


async def test_a_rule_sends_its_alerts_to_its_own_topic_in_records_that_fit(stream, tmp_path):
    policy, legal = tmp_path / "policy.toml", f"{stream.settings.topics.prefix}-legal"
    policy.write_text(
        'version = 1\nname = "ours"\n[[rules]]\nname = "hate"\naction = "alert"\n'
        f'kinds = ["comment"]\ntask = "hate"\nmin_score = 0.5\ntopic = "{legal}"\n'
    )
    stream.set(
        decisions={"policy": str(policy)}, worker={"alert_interval": 600, "drain_seconds": 20}
    )
    await stream.send(raid := comments(6000, "[hate]", name="x" * 500))
    async with stream.worker():
        await stream.decided(raid)
    assert named(await stream.read(legal)) == ids(raid)
    assert not await stream.read(stream.topics.alerts)
