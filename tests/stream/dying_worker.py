"""`python dying_worker.py STEP run`: a worker that is killed just before that step of delivery."""

import os
import signal
import sys

from aiokafka import AIOKafkaConsumer

from feedwarden.cli import main
from feedwarden.stream.producer import Producer

step = sys.argv.pop(1)
deliver, commit, alerts_written = Producer.deliver, AIOKafkaConsumer.commit, []


def reach(name):
    if name == step:
        os.kill(os.getpid(), signal.SIGKILL)


async def dying_deliver(self, records, outages):
    written = [topic.rpartition(".")[2] for topic in records if records[topic]]
    for name in written:
        reach("follow-up" if name == "alerts" and alerts_written else name)
    await deliver(self, records, outages)
    alerts_written.extend(name for name in written if name == "alerts")


async def dying_commit(self, offsets):
    if alerts_written and any(offsets.values()):
        reach("commit")
    await commit(self, offsets)


Producer.deliver, AIOKafkaConsumer.commit = dying_deliver, dying_commit
main()
