import sys

import pytest

from feedwarden.services.triton import Triton
from feedwarden_training.soak.stand_ins import write_repository
from tests.fixtures.stream import StandInEngine, Stream


@pytest.fixture
def stream(kafka, redis_server, tmp_path):
    stream = Stream(kafka, redis_server.url, tmp_path)
    yield stream
    for worker in stream.processes:
        worker.process.signal(9)
        worker.process.stop()


@pytest.fixture
def engine():
    return StandInEngine()


@pytest.fixture(scope="package")
def stand_in_triton(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Triton runs only on Linux")
    with Triton(repository=write_repository(tmp_path_factory.mktemp("models"))) as service:
        yield service


@pytest.fixture
def served(stream, stand_in_triton):
    """`stream`, with the stand-in models on a real Triton."""
    stream.set(triton={"url": stand_in_triton.address})
    yield stream
    stand_in_triton.resume()
    stand_in_triton.start()
