import asyncio
import base64
from contextlib import aclosing

import pytest
from pydantic import ValidationError

from feedwarden.errors import BadPost
from feedwarden.events.post import MAX_IMAGE_BYTES
from feedwarden.pipelines.fetch import ImageFetcher
from feedwarden.settings.fetch import FetchSettings
from tests.fixtures.image_host import image_host
from tests.fixtures.stream import until


class ClosingFetcher(ImageFetcher):
    aclose = ImageFetcher.close


def fetcher(*hosts, **settings):
    return aclosing(ClosingFetcher(FetchSettings(hosts=list(hosts), **settings)))


async def refusal(images, image):
    with pytest.raises(BadPost) as raised:
        await images.read(image)
    return raised.value


@pytest.fixture
async def listed():
    async with image_host() as host:
        yield host


@pytest.fixture
async def other():
    async with image_host() as host:
        yield host


@pytest.mark.parametrize(
    "uri", ["data:image/png;base64,aGk=", "DATA:;BASE64,aGk", "data:;base64,aG\nk="]
)
async def test_a_data_uri_is_decoded(uri):
    async with fetcher() as images:
        assert await images.read(uri) == b"hi"


async def test_a_bad_or_huge_data_uri_is_refused():
    huge = "data:;base64," + base64.b64encode(bytes(MAX_IMAGE_BYTES + 1)).decode()
    async with fetcher() as images:
        assert (await refusal(images, huge)).cause == "too_large"
        for uri in ("data:image/svg+xml,<svg/>", "data:", "data:;base64,é", "data:;base64,a"):
            assert (await refusal(images, uri)).cause == "bad_image"


async def test_nothing_is_fetched_by_default(listed):
    async with fetcher() as images:
        assert (await refusal(images, f"{listed.url}/ok/a")).cause == "image_not_allowed"
    assert not listed.requests


async def test_only_listed_hosts_are_asked_even_through_a_redirect(listed, other, tmp_path):
    picture = tmp_path / "picture.png"
    picture.write_bytes(b"png")
    async with fetcher(listed.address, "127.0.0.1") as images:
        assert await images.read(f"{listed.url}/redirect/?to=/ok/a") == b"/ok/a"
        for image in (
            f"{other.url}/ok/a",
            f"http://{listed.address}@{other.address}/ok/a",
            f"http://localhost:{listed.port}/ok/a",
            f"{listed.url}/redirect/?to={other.url}/ok/a",
            f"{listed.url}/redirect/?to=//{other.address}/ok/a",
            f"{listed.url}/redirect/?to={picture.as_uri()}",
            f"ftp://{listed.address}/ok/a",
            picture.as_uri(),
            str(picture),
            "http://[",
        ):
            assert (await refusal(images, image)).cause == "image_not_allowed", image
    assert not other.requests


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://a.b.cdn.test/x", True),
        ("https://A.CDN.test:443/x", True),
        ("http://exact.test/x", True),
        ("https://cdn.test/x", False),
        ("https://notcdn.test/x", False),
        ("https://a.cdn.test:8443/x", False),
        ("https://a.cdn.test.other.test/x", False),
        ("https://sub.exact.test/x", False),
    ],
)
def test_a_wildcard_covers_subdomains_on_default_ports(url, allowed):
    images = ImageFetcher(FetchSettings(hosts=["*.cdn.test", "Exact.test"]))
    try:
        verdict = bool(images._allowed(url))
    except BadPost:
        verdict = False
    assert verdict == allowed


@pytest.mark.parametrize("host", ["*", "*cdn.test", "https://cdn.test", "cdn.test/images", ""])
def test_a_listed_host_must_be_a_host(host):
    with pytest.raises(ValidationError):
        FetchSettings(hosts=[host])


@pytest.mark.parametrize(
    ("path", "cause", "requests"),
    [
        ("404/", "image_unavailable", 1),
        ("403/", "image_unavailable", 1),
        ("429/?Retry-After=3600", "image_unavailable", 1),
        ("redirect/loop", "image_unavailable", 6),
        ("declared/", "too_large", 1),
        ("endless/", "too_large", 1),
    ],
)
async def test_a_lasting_fault_is_not_retried(listed, path, cause, requests):
    async with fetcher(listed.address) as images:
        assert (await refusal(images, f"{listed.url}/{path}")).cause == cause
        assert len(listed.requests) == requests
        assert images._budget._used == 0


@pytest.mark.parametrize("status", [429, 500, 503])
async def test_a_passing_fault_is_retried(listed, status):
    async with fetcher(listed.address) as images:
        assert await images.read(f"{listed.url}/flaky/{status}") == f"/flaky/{status}".encode()


@pytest.mark.parametrize("path", ["503/", "asleep/", "trickle/"])
async def test_retries_end_and_the_cause_quotes_no_url(listed, path):
    async with fetcher(listed.address, timeout=0.1, retry_seconds=0.5) as images:
        fault = await refusal(images, f"{listed.url}/{path}?token=secret")
    assert fault.cause == "image_unavailable"
    assert "secret" not in fault.detail


async def test_the_queue_of_a_silent_host_gives_up_together_and_delays_no_other(listed, other):
    async with fetcher(listed.address, other.address, timeout=0.5, retry_seconds=0.5) as images:
        stuck = asyncio.gather(*(refusal(images, f"{listed.url}/asleep/{n}") for n in range(300)))
        assert await images.read(f"{other.url}/ok/a") == b"/ok/a"
        assert not stuck.done()
        assert {fault.cause for fault in await stuck} == {"image_unavailable"}
    assert len(listed.requests) < 100


async def test_a_host_that_stalls_in_mid_image_delays_no_other(listed, other):
    async with fetcher(listed.address, other.address, timeout=600) as images:
        stuck = [asyncio.create_task(images.read(f"{listed.url}/trickle/{n}")) for n in range(8)]
        await until(lambda: len(listed.requests) == 4 and images._budget._used)
        await asyncio.sleep(0.1)
        assert await asyncio.wait_for(images.read(f"{other.url}/ok/a"), 60) == b"/ok/a"
        assert all(task.cancel() for task in stuck)
        await asyncio.wait(stuck)
        assert images._budget._used == 0
