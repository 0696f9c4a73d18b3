"""`feedwarden run` as a process, with stand-in models on a real Triton."""

import asyncio
import json
import signal
from pathlib import Path

import pytest

from feedwarden.events.post import Post
from feedwarden.services.redis import Redis
from feedwarden_training.soak.audit import Audit
from feedwarden_training.soak.faults import corrupt, supervised
from feedwarden_training.soak.feed import Expected, image_post
from tests.fixtures.stream import comments, ids, metric, until

DYING_WORKER = Path(__file__).with_name("dying_worker.py")


async def audited(stream):
    for topic in (stream.topics.posts, *stream.topics.by_kind.values()):
        await stream.all_committed(topic)
    audit = Audit(stream.topics)
    for topic in audit.topics:
        for record in await stream.records(topic):
            audit.note(record)
    return audit


def answers(worker, path, status):
    async def probe():
        return (await worker.get(path))[0] == status

    return until(probe)


async def test_kill_9_before_each_step_of_delivery_loses_nothing(served):
    served.set(worker={"kinds": ["comment"]}, kafka={"session_timeout": 2})
    raid, calm = comments(1500, "[hate]", "raid"), comments(100)
    await served.send([*raid, *calm, b"broken"])
    for step in ("comments", "decisions", "alerts", "follow-up", "commit"):
        worker = served.process([DYING_WORKER, step])
        await until(lambda worker=worker: not worker.process.running)
        assert worker.process.wait() == 128 + signal.SIGKILL, worker.log.read_text()
    await served.send(raid[:1])
    served.process()
    audit = await audited(served)
    expected = Expected(ids(raid + calm), ids(raid), {"broken"})
    assert not any(audit.breaches(expected).values())
    assert audit.decision_records > len(expected.decided)


async def test_it_waits_out_triton_in_its_group(served, stand_in_triton):
    worker = served.process(triton={"timeout": 2})
    await worker.ready()
    members, good = await served.members(), []
    for name, begin, end in (
        ("killed", stand_in_triton.kill, stand_in_triton.start),
        ("frozen", stand_in_triton.pause, stand_in_triton.resume),
    ):
        await asyncio.to_thread(begin)
        good += comments(100, name=name)
        await served.send(good[-100:])
        await answers(worker, "/readyz", 503)
        assert (await worker.get("/healthz"))[0] == 200
        assert 'feedwarden_outage{service="triton"} 1' in (await worker.get("/metrics"))[1]
        await asyncio.to_thread(end)
        async with supervised(stand_in_triton):
            await served.decided(good)
            await worker.ready()
    assert await served.members() == members
    assert not await served.read(served.topics.dead_letters)


async def test_a_batch_too_slow_for_the_timeout_is_decided_in_parts(served):
    served.set(worker={"kinds": ["comment"]}, triton={"timeout": 1}, topics={"partitions": 1})
    await served.send(posts := [Post(f"p{n}", "comment", f"[slow] {n}") for n in range(64)])
    async with served.worker_on_triton():
        assert len(await served.decided(posts)) == len(posts)


async def test_a_post_that_breaks_a_model_is_isolated_and_stays_out_of_the_logs(served):
    good = [Post("before", "comment", "private"), Post("after", "comment", "words")]
    poison = [Post(name, "comment", f"[{name}] private words") for name in ("raise", "crash")]
    await served.create_topics()
    await served.send([good[0], *poison, good[1]])
    worker = served.process(worker={"log_level": "debug"})
    audit = await audited(served)
    assert not any(audit.breaches(Expected(ids(good), set(), ids(poison))).values())
    letters = await served.read(served.topics.dead_letters)
    assert ids(letters, "cause") == {"model_failed"}
    assert "torch" not in Path(f"/proc/{worker.process.pid}/maps").read_text()
    assert await worker.end() == 0
    assert "private" not in worker.log.read_text() + str(ids(letters, "detail"))


@pytest.mark.parametrize("fault", ["kill", "pause", "garbage"])
async def test_cached_results_are_the_same_whatever_happens_to_redis(served, fault):
    posts = [image_post("calm", b"calm"), image_post("vile", b"[hate]")]
    topic = served.topics.decisions
    with Redis() as redis:
        served.set(worker={"kinds": ["image"]}, redis={"url": redis.url})
        hits = metric("cache_lookups_total", model="image", result="hit")
        async with served.worker_on_triton():
            for turn in (1, 2, 3):
                if turn == 3:
                    assert metric("cache_lookups_total", model="image", result="hit") == hits + 2
                    if fault == "garbage":
                        await corrupt(redis.url)
                    else:
                        getattr(redis, fault)()
                await served.send(posts)
                await served.wait_for(topic, lambda got, turn=turn: len(got) == 2 * turn)
    assert len({record.value for record in await served.records(topic)}) == 2


async def test_sigterm_drains_and_all_is_quiet_when_all_is_well(served):
    worker = served.process(worker={"alert_interval": 600, "drain_seconds": 60})
    await until(lambda: "ready" in worker.log.read_text())
    await served.send(posts := comments(3000, "[hate]"))
    await served.wait_for(served.topics.decisions, len)
    assert await worker.end() == 0
    decisions, alerts = [
        await served.read(t) for t in (served.topics.decisions, served.topics.alerts)
    ]
    assert (
        0 < len(decisions) == await served.committed(served.topics.by_kind["comment"]) <= len(posts)
    )
    assert {name for alert in alerts for name in alert["post_ids"]} == ids(decisions)
    logged = [json.loads(line)["message"] for line in worker.log.read_text().splitlines()]
    assert logged == ["ready", "stopped"]


async def test_sigterm_in_an_outage_ends_the_worker_and_commits_nothing_unfinished(
    served, stand_in_triton, kafka
):
    worker = served.process()
    await worker.ready()
    stand_in_triton.pause()
    await served.send(comments(10))
    await served.all_committed(served.topics.posts)
    kafka.pause()
    try:
        await asyncio.wait_for(worker.end(), 60)
    finally:
        kafka.resume()
        stand_in_triton.kill()
    assert await served.committed(served.topics.by_kind["comment"]) == 0


async def test_a_bundle_goes_live_and_rolls_back_with_no_loss_and_no_stale_result(
    served, stand_in_triton, tmp_path
):
    """The stand-in reads its own version in every image, and image results are cached."""
    (tmp_path / "candidate").mkdir()
    (tmp_path / "candidate" / "weights").write_text("new")
    served.set(decisions={"include_text": True})
    shipped, picture, posts, live = stand_in_triton.env, tmp_path.name.encode(), [], []
    candidate = {"FEEDWARDEN_MODELS_BUNDLES": json.dumps({"image": str(tmp_path / "candidate")})}

    async def decide(name):
        posts.extend(batch := [image_post(f"{name}-{n}", picture) for n in range(5)])
        await served.send(batch)

    async with served.worker_on_triton():
        for phase, variables in enumerate((None, shipped | candidate, shipped)):
            if variables:
                await asyncio.to_thread(stand_in_triton.stop)
                await decide(f"during-{phase}")
                stand_in_triton.env = variables
                await asyncio.to_thread(stand_in_triton.start)
            await decide(f"after-{phase}")
            decisions = await served.decided(posts)
            live += ids([d for d in decisions if f"after-{phase}" in d["post_id"]], "text")
    assert len(live) == 3
    assert live[0] == live[2] != live[1]
    assert all(decision["model"].startswith(decision["text"]) for decision in decisions)
    assert not await served.read(served.topics.dead_letters)
