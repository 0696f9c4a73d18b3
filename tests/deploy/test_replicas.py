import asyncio
import signal
import sys

import pytest

from feedwarden.events.post import Post
from feedwarden.services.triton import Triton
from feedwarden.stream.tailing import tail
from feedwarden.stream.topics import Topics
from feedwarden_training.drift.deployment import Deployment
from feedwarden_training.soak.stand_ins import write_repository
from tests.fixtures.waiting import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Triton runs only on Linux")

ENV = {
    "FEEDWARDEN_WORKER_KINDS": '["comment"]',
    "FEEDWARDEN_KAFKA_SESSION_TIMEOUT": "3",
    "FEEDWARDEN_TOPICS_PARTITIONS": "2",
}


async def decided(settings):
    async with tail(settings.kafka, [Topics(settings).decisions], follow=False) as batches:
        return {record.key.decode() async for records in batches for record in records}


def test_two_workers_load_two_tritons_and_any_one_can_die(kafka, redis_server, tmp_path):
    # The image ends connections every minute. Here it is every second, under load.
    options = {
        "repository": write_repository(tmp_path),
        "models": ["comment"],
        "args": ["--grpc-max-connection-age=1000", "--grpc-max-connection-age-grace=180000"],
    }
    sent = set()
    with (
        Triton(**options) as first,
        Triton(**options) as second,
        Deployment(kafka, redis_server, [first, second], 2, ENV) as deployment,
    ):

        def send():
            posts = [Post(str(n), "comment", f"post {n}") for n in range(len(sent), len(sent) + 40)]
            sent.update(post.id for post in posts)
            deployment.send(posts)

        def both_are_loaded(query):
            send()
            return len(deployment.prometheus.query(query)) == 2

        def all_are_decided():
            return asyncio.run(decided(deployment.settings)) == sent

        eventually(lambda: both_are_loaded("sum by (instance) (feedwarden_decisions_total) > 0"))
        eventually(lambda: both_are_loaded("sum by (instance) (nv_inference_request_success) > 15"))
        ((_, least),) = deployment.prometheus.query(
            "min(nv_inference_request_success) / sum(nv_inference_request_success)"
        )
        assert least > 0.3

        send()
        first.kill()
        deployment.workers[0].signal(signal.SIGKILL)
        send()
        eventually(all_are_decided)

        first.start()
        second.kill()
        send()
        eventually(all_are_decided)
