"""What holds for the in-process engine and for Triton alike."""

import asyncio

import pytest

from feedwarden.engines.opening import open_engine
from feedwarden.errors import Outage
from feedwarden.models.comment.spec import Comment
from feedwarden.models.contract import Refusal
from feedwarden.settings import Settings
from feedwarden_training.soak.stand_ins import COMMENT


def on_triton(service, **tls):
    settings = Settings(triton={"url": service.address, **tls}, redis={"url": ""})
    return open_engine(settings, remote=True)


@pytest.fixture
async def remote(tls_triton, certificates):
    engine = on_triton(tls_triton, tls=True, ca_file=certificates / "ca.pem")
    yield engine
    await engine.close()


@pytest.fixture
def local():
    return open_engine(Settings(), remote=False)


@pytest.fixture(params=["local", "remote"])
def engine(request):
    return request.getfixturevalue(request.param)


async def outcomes(engine, *texts):
    answer = await engine.run(COMMENT, [Comment(text) for text in texts])
    return [
        each.cause if isinstance(each, Refusal) else each.labels["hate"] for each in answer.results
    ]


async def test_concurrent_callers_get_their_own_results_in_order(engine):
    async def call(step):
        count = 2 * COMMENT.batch + step
        texts = [f"{'[hate]' * (at % step == 0)} {at % 700}" for at in range(count)]
        assert await outcomes(engine, *texts) == [
            "not_hate" if at % step else "hate" for at in range(count)
        ]

    await asyncio.gather(*map(call, range(2, 9)))


async def test_no_items_gives_the_version(engine):
    answer = await engine.run(COMMENT, [])
    assert (answer.version[:8], answer.results) == ("comment-", [])


async def test_an_item_that_makes_the_model_raise_is_refused_alone_and_unquoted(engine, caplog):
    texts = ["a", "[raise] private", "[hate]", "b"]
    assert await outcomes(engine, *texts) == ["not_hate", "model_failed", "hate", "not_hate"]
    [refusal] = (await engine.run(COMMENT, [Comment(texts[1])])).results
    assert "ValueError" in refusal.detail
    assert "private" not in refusal.detail + caplog.text


async def test_on_triton_an_item_that_ends_the_models_process_is_refused_alone(remote, tls_triton):
    assert await outcomes(remote, "[hate]", "[crash] private") == ["hate", "model_failed"]
    assert await outcomes(remote, "a") == ["not_hate"]
    assert "private" not in tls_triton.process.output()


@pytest.mark.parametrize("trusted", [None, "stranger.pem"])
async def test_triton_is_not_reached_without_tls_or_on_an_unknown_certificate(
    tls_triton, certificates, trusted
):
    tls = {"tls": True, "ca_file": certificates / trusted} if trusted else {}
    engine = on_triton(tls_triton, **tls)
    with pytest.raises(Outage):
        await outcomes(engine, "a")
    await engine.close()
