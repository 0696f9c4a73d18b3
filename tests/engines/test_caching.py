import asyncio
import uuid
from dataclasses import replace

import pytest
import redis

from feedwarden.engines import caching
from feedwarden.engines.caching import CachingEngine
from feedwarden.engines.store import Store
from feedwarden.errors import Outage
from feedwarden.models.comment.spec import COMMENT
from feedwarden.models.contract import Answer, Refusal
from feedwarden.services.ports import HOST, free_port
from feedwarden.services.redis import Redis
from feedwarden.settings.serving import RedisSettings

SHOUT = replace(COMMENT, item=str, result=str, cached=True)


class Shouter:
    def __init__(self):
        self.version, self.computed, self.down = uuid.uuid4().hex, [], False

    async def run(self, model, items):
        if items:
            await asyncio.sleep(0.05)
            if self.down:
                raise Outage("down")
        self.computed += items
        refusal = Refusal("model_failed", "")
        return Answer(self.version, [each.upper() or refusal for each in items])

    async def close(self):
        pass


@pytest.fixture
def model():
    return Shouter()


@pytest.fixture
async def connect(model, redis_server):
    engines = []

    def connect(**settings):
        store = Store(RedisSettings(**{"url": redis_server.url, "timeout": 5} | settings))
        engines.append(engine := CachingEngine(model, store))

        async def shout(*items):
            return (await engine.run(SHOUT, items)).results

        return shout

    yield connect
    for engine in engines:
        await engine.close()


@pytest.fixture
def client(redis_server):
    with redis.from_url(redis_server.url) as client:
        yield client


async def test_another_worker_reuses_exact_items_only_and_entries_expire(connect, model, client):
    await connect(ttl=100)("a", "b")
    assert all(0 < client.ttl(key) <= 100 for key in client.keys(f"*{model.version}*"))
    assert await connect()("b", "a ", "a", "b") == ["B", "A ", "A", "B"]
    assert model.computed == ["a", "b", "a "]


async def test_concurrent_repeats_are_computed_once(connect, model):
    shout = connect()
    assert await asyncio.gather(shout("a", "b"), shout("b", "c")) == [["A", "B"], ["B", "C"]]
    assert sorted(model.computed) == ["a", "b", "c"]


async def test_a_new_version_is_not_served_the_old_results(connect, model, monkeypatch):
    monkeypatch.setattr(caching, "VERSION_SECONDS", 0)
    shout = connect()
    await shout("a")
    model.version += "-new"
    await shout("a")
    assert model.computed == ["a", "a"]


async def test_refusals_and_outages_are_not_kept(connect, model):
    shout, model.down = connect(), True
    with pytest.raises(Outage):
        await shout("a")
    model.down = False
    assert [await shout("a", ""), await shout("a", "")] == [["A", Refusal("model_failed", "")]] * 2
    assert model.computed == ["a", "", ""]


async def test_garbage_swapped_values_and_wrong_types_are_misses(connect, model, client):
    shout = connect()
    await shout(*"abcd")
    garbled, retyped, swapped, intact = client.keys(f"*{model.version}*")
    client.set(garbled, b"\xa1Z" * 6)
    client.delete(retyped)
    client.lpush(retyped, "x")
    client.set(swapped, client.get(intact))
    assert await shout(*"abcd") == list("ABCD")
    assert len(model.computed) == 4 + 3


async def test_with_redis_down_or_hanging_results_are_the_same(connect, redis_server):
    assert await connect(url=f"redis://{HOST}:{free_port()}")("a") == ["A"]
    redis_server.pause()
    try:
        assert await connect(timeout=0.05)("b") == ["B"]
    finally:
        redis_server.resume()


async def test_redis_over_tls_needs_the_password_and_a_trusted_certificate(
    connect, model, certificates, caplog
):
    port = free_port()
    args = ["--tls-port", str(port), "--tls-auth-clients", "no", "--requirepass", "hunter2"]
    args += ["--tls-cert-file", certificates / "cert.pem"]
    args += ["--tls-key-file", certificates / "key.pem"]
    right = {"url": f"rediss://{HOST}:{port}", "password": "hunter2"}
    right |= {"ca_file": certificates / "ca.pem"}
    attempts = [({}, 1), ({}, 1), ({"password": "hunter3"}, 2), ({"ca_file": None}, 3)]
    with Redis(args=args):
        for change, computed in attempts:
            assert await connect(**right | change)("a") == ["A"]
            assert len(model.computed) == computed
    assert "without the Redis cache" in caplog.text
    assert "hunter" not in caplog.text
