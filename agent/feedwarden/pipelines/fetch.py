"""The bytes of a post's image: from its `data:` URI, or from a host that the operator lists."""

import asyncio
import binascii
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from weakref import WeakValueDictionary

import aiohttp
from yarl import URL

from feedwarden.budget import Budget
from feedwarden.errors import BadPost
from feedwarden.events.post import MAX_IMAGE_BYTES
from feedwarden.settings.fetch import FetchSettings

MAX_REDIRECTS = 5
MAX_URL_CHARS = 8192
MAX_HELD_BYTES = 32 * 2**20
_REDIRECTS = (301, 302, 303, 307, 308)


def is_inline(image: str) -> bool:
    return image[:5].lower() == "data:"


class _Transient(Exception):
    def __init__(self, detail: str, retry_after: float = 0) -> None:
        self.detail = detail
        self.retry_after = retry_after


class _Host:
    """Lives while any download from the host is unfinished."""

    def __init__(self, connections: int) -> None:
        self.connections = asyncio.Semaphore(connections)
        self.arriving = Budget(MAX_IMAGE_BYTES)
        """Its share of `MAX_HELD_BYTES`, so that a host that stalls leaves room for the others."""
        self.failing_since: float | None = None
        self.failure = ""


class ImageFetcher:
    def __init__(self, settings: FetchSettings) -> None:
        self._settings = settings
        self._hosts: WeakValueDictionary[tuple[str | None, int | None], _Host] = (
            WeakValueDictionary()
        )
        self._budget = Budget(MAX_HELD_BYTES)

    async def read(self, image: str) -> bytes:
        """Raises `BadPost`."""
        if is_inline(image):
            return inline_bytes(image)
        async with self.download(image) as content:
            return content

    @asynccontextmanager
    async def download(self, address: str) -> AsyncIterator[bytes]:
        """Raises `BadPost`. The image counts towards `MAX_HELD_BYTES` until the block ends."""
        content = await self._retried(self._allowed(address))
        try:
            yield content
        finally:
            self._budget.give(len(content))

    async def close(self) -> None:
        if "_session" in vars(self):
            await self._session.close()

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            headers={"User-Agent": "feedwarden", "Accept-Encoding": "identity"},
            auto_decompress=False,
        )

    def _allowed(self, address: str, base: URL | None = None) -> URL:
        """The parsed URL is both checked and requested, so the two cannot disagree on its host."""
        subject = "a redirect" if base else "`image`"
        if len(address) > MAX_URL_CHARS:
            raise BadPost("too_large", f"URLs are limited to {MAX_URL_CHARS} characters")
        try:
            url = base.join(URL(address)) if base else URL(address)
            host, port = url.host_subcomponent, url.port
        except ValueError:
            raise BadPost("image_not_allowed", f"{subject} is not a valid URL") from None
        if url.scheme not in ("http", "https") or not host or "@" in url.raw_authority:
            raise BadPost(
                "image_not_allowed",
                f"{subject} is not an http(s) URL without a login"
                + ("" if base else ", or a data: URI"),
            )
        names = (f"{host}:{port}", host) if url.is_default_port() else (f"{host}:{port}",)
        if not any(
            name.endswith(listed[1:]) if listed.startswith("*") else name == listed
            for listed in self._settings.hosts
            for name in names
        ):
            raise BadPost("image_not_allowed", f"the host of {subject} is not in `fetch.hosts`")
        return url

    async def _retried(self, url: URL) -> bytes:
        """Waiting for a connection or for memory is not the post's fault, so it is not counted."""
        limit, arrived = self._settings.retry_seconds, time.monotonic()
        host = self._hosts.setdefault((url.host, url.port), _Host(self._settings.connections))
        spent, pause = 0.0, 0.25
        while True:
            async with host.connections:
                # Without this, the queue of a silent host would move one timeout at a time.
                since = host.failing_since
                if since is not None and time.monotonic() - max(since, arrived) > limit + 1:
                    raise BadPost("image_unavailable", f"its host keeps failing: {host.failure}")
                started = time.monotonic()
                try:
                    return await self._attempt(url, host)
                except _Transient as failure:
                    host.failing_since = host.failing_since or time.monotonic()
                    host.failure = failure.detail
                    wait = max(pause * random.uniform(0.5, 1), failure.retry_after)
            spent += min(time.monotonic() - started, self._settings.timeout) + wait
            if spent > limit:
                raise BadPost("image_unavailable", f"{host.failure}; gave up within {limit:g} s")
            await asyncio.sleep(wait)
            pause = min(2 * pause, 8)

    async def _attempt(self, url: URL, host: _Host) -> bytes:
        try:
            async with asyncio.timeout(self._settings.timeout):
                response = await self._followed(url)
            async with response:
                status = response.status
                if status in (408, 429) or status >= 500:
                    after = response.headers.get("Retry-After", "")
                    raise _Transient(f"HTTP {status}", float(after) if after.isdecimal() else 0)
                if status != 200:
                    host.failing_since = None
                    raise BadPost("image_unavailable", f"HTTP {status}")
                claim = _within_limit(response.content_length or MAX_IMAGE_BYTES)
                await host.arriving.take(claim)
                try:
                    content = await self._body(response, claim)
                finally:
                    host.arriving.give(claim)
                host.failing_since = None
                return content
        except TimeoutError:
            raise _Transient(f"no answer within {self._settings.timeout:g} s") from None
        except (aiohttp.InvalidURL, UnicodeError):
            raise BadPost("image_not_allowed", "`image` is not a valid URL") from None
        except aiohttp.ClientError as error:
            # Its message would quote the URL, which may hold a token.
            raise _Transient(type(error).__name__) from None

    async def _followed(self, url: URL) -> aiohttp.ClientResponse:
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._session.get(url, allow_redirects=False)
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                return response
            response.release()
            url = self._allowed(response.headers["Location"], url)
        raise BadPost("image_unavailable", f"more than {MAX_REDIRECTS} redirects")

    async def _body(self, response: aiohttp.ClientResponse, claim: int) -> bytes:
        """Of `claim`, the most that may arrive, it keeps the image's length of the budget."""
        await self._budget.take(claim)
        try:
            content = bytearray()
            async with asyncio.timeout(self._settings.timeout):
                async for part in response.content.iter_any():
                    content += part
                    _within_limit(len(content))
            claim -= len(content)
            return bytes(content)
        finally:
            self._budget.give(claim)


def inline_bytes(uri: str) -> bytes:
    comma = uri.find(",")
    if not uri[: max(comma, 0)].lower().endswith(";base64"):
        raise BadPost("bad_image", "a data: URI must start like `data:image/png;base64,`")
    try:
        content = binascii.a2b_base64(uri[comma + 1 :] + "==")
    except ValueError:
        raise BadPost("bad_image", "the data: URI is not base64") from None
    _within_limit(len(content))
    return content


def _within_limit(size: int) -> int:
    if size > MAX_IMAGE_BYTES:
        raise BadPost("too_large", f"images are limited to {MAX_IMAGE_BYTES} bytes")
    return size
