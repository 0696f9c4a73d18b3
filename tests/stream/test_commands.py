"""`send`, `tail`, `redrive` and `check`, as a user runs them."""

import asyncio
import json
import os
import signal
import sys
from subprocess import PIPE

from feedwarden.events.post import Post
from feedwarden.services.ports import HOST, free_port
from feedwarden_training.soak.faults import limit_records
from tests.fixtures.stream import comments, ids


def start(stream, *arguments, **tables):
    command, variables = (sys.executable, "-m", "feedwarden"), stream.variables(**tables)
    return asyncio.create_subprocess_exec(
        *command, *arguments, env=os.environ | variables, stdin=PIPE, stdout=PIPE, stderr=PIPE
    )


async def feedwarden(stream, *arguments, **tables):
    process = await start(stream, *arguments, **tables)
    output, errors = await process.communicate(b"")
    return process.returncode, output.decode(), errors.decode()


async def test_a_file_is_sent_tailed_and_redriven(stream, tmp_path):
    file = tmp_path / "posts.jsonl"
    rows = [json.dumps({"id": f"p{number}", "text": "hello"}) for number in range(5000)]
    file.write_text("\n".join([*rows, '{"id": "x", "kind": "video"}']))
    status, _, errors = await feedwarden(stream, "send", file)
    assert status == 1
    assert "line 5001 (post 'x'): unknown_kind" in errors
    assert "Sent 5,001 records" in errors
    async with stream.worker():
        _, decisions, _ = await feedwarden(stream, "tail", "--count", "5000")
        await stream.all_committed(stream.topics.posts)
    assert len(ids(map(json.loads, decisions.splitlines()))) == 5000
    status, letters, _ = await feedwarden(stream, "tail", "dead-letters", "--no-follow")
    assert (status, json.loads(letters)["post_id"]) == (0, "x")
    status, report, _ = await feedwarden(stream, "redrive")
    assert status == 1
    assert "kept for the next run: 1 (unknown_kind 1)" in report


async def test_a_post_from_an_open_pipe_does_not_wait_for_the_next(stream):
    async with stream.worker():
        process = await start(stream, "send", "-")
        process.stdin.write(b'{"id": "live", "text": "hello"}\n')
        await stream.decided([Post("live", "comment")])
        await process.communicate(b"\n")
    assert process.returncode == 0


async def test_ctrl_c_ends_a_send_that_waits_for_its_pipe(stream):
    await stream.create_topics()
    # A suite that a shell runs in the background ignores SIGINT, and so would its children.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = await start(stream, "send", "-")
    signal.signal(signal.SIGINT, inherited)
    process.stdin.write(b'{"id": "live", "text": "hello"}\n')
    await stream.wait_for(stream.topics.posts, len)
    process.send_signal(signal.SIGINT)
    await asyncio.wait_for(process.wait(), 60)
    assert process.returncode == 130, await process.stderr.read()


async def test_a_shadow_that_is_run_by_name_writes_its_own_topic_and_no_alert(served):
    served.set(worker={"kinds": ["comment"]})
    topic, own = served.topics.by_kind["comment"], f"{served.topics.decisions}.next"
    await served.create_topics()
    await served.send([], own)
    await served.send(posts := comments(5, "[hate]"), topic)
    process = await start(served, "run", "--shadow", "next")
    try:
        assert ids(await served.decided(posts, own), "action") == {"alert"}
    finally:
        process.terminate()
        await process.communicate()
    assert process.returncode == 0
    assert await served.committed(topic) == 0
    for live in (served.topics.decisions, served.topics.alerts):
        assert not await served.read(live)


async def test_tailing_a_mistyped_topic_does_not_create_it(stream):
    status, _, errors = await feedwarden(stream, "tail", "decsions")
    assert status == 2
    assert f"no topic {stream.settings.topics.prefix}.decsions" in errors


async def test_check_passes_a_working_set_up_and_names_a_missing_model(served):
    status, report, _ = await feedwarden(served, "check", headlines={"knowledge": "off"})
    assert status == 0, report
    assert "the worker will create" in report
    assert "model image       image-" in report

    await served.create_topics()
    await limit_records(served.settings, served.topics.by_kind["image"], 2**20)
    status, report, _ = await feedwarden(served, "check", headlines={"knowledge": "always"})
    assert status == 1
    assert "images takes records of 1048576 bytes" in report
    assert "error   model comet" in report


async def test_check_reports_every_fault_with_its_remedy_and_no_secret(stream, tmp_path):
    (policy := tmp_path / "policy.toml").write_text("version = 1\nrules = 3")
    nowhere = f"{HOST}:{free_port()}"
    status, report, errors = await feedwarden(
        stream,
        "check",
        kafka={"brokers": nowhere},
        triton={"url": nowhere},
        redis={"url": f"redis://:hunter2@{nowhere}"},
        decisions={"policy": str(policy)},
    )
    failed = [line.split()[1] for line in report.splitlines() if line.startswith("error")]
    assert (status, failed, errors) == (1, ["policy", "Kafka", "Redis", "Triton"], "")
    assert all(name in report for name in ("kafka.brokers", "redis.url", "triton.url"))
    assert "hunter2" not in report
