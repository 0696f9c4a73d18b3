"""`/metrics`, `/healthz` and `/readyz`."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from feedwarden.errors import SetupError
from feedwarden.settings.worker import WorkerSettings


@asynccontextmanager
async def serve_status(
    settings: WorkerSettings, waiting_for: Callable[[], list[str]]
) -> AsyncIterator[None]:
    """The handlers share the agents' event loop, so a stuck worker fails `/healthz`."""

    async def metrics(_: web.Request) -> web.Response:
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def health(_: web.Request) -> web.Response:
        return web.json_response({"alive": True})

    async def readiness(_: web.Request) -> web.Response:
        waits = waiting_for()
        report = {"ready": not waits, "waiting_for": waits}
        return web.json_response(report, status=503 if waits else 200)

    app = web.Application()
    app.add_routes(
        [web.get("/metrics", metrics), web.get("/healthz", health), web.get("/readyz", readiness)]
    )
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            raise SetupError(
                f"cannot listen on {settings.host}:{settings.port} ({error.strerror}). "
                "Give each worker on a machine its own `worker.port` (FEEDWARDEN_WORKER_PORT)"
            ) from None
        yield
    finally:
        await runner.cleanup()
