"""What the worker is waiting for. Logs, metrics and `/readyz` all report from here."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable
from typing import Literal, Self, TypeVar

from feedwarden.errors import Outage
from feedwarden.monitoring import metrics

Service = Literal["kafka", "triton"]
Result = TypeVar("Result")
_LONGEST_PAUSE = 2
log = logging.getLogger(__name__)


class Outages:
    def __init__(self) -> None:
        self._waits: dict[Wait, str] = {}

    def current(self) -> list[str]:
        return sorted({f"{wait.subject}: {detail}" for wait, detail in self._waits.items()})

    async def outlast(
        self, service: Service, subject: str, attempt: Callable[[], Awaitable[Result]]
    ) -> Result:
        """Repeat `attempt` for as long as it raises `Outage`."""
        with Wait(self, service, subject) as wait:
            while True:
                try:
                    return await attempt()
                except Outage as outage:
                    detail = str(outage)
                await wait.pause(detail)

    def begin(self, wait: "Wait", detail: str) -> None:
        if not self._affected(wait.service):
            fields = {"service": wait.service, "subject": wait.subject, "detail": detail}
            log.warning("waiting for a service", extra=fields)
            metrics.OUTAGE.labels(wait.service).set(1)
        self._waits[wait] = detail

    def end(self, wait: "Wait") -> None:
        if self._waits.pop(wait, None) is not None and not self._affected(wait.service):
            log.info("no longer waiting", extra={"service": wait.service})
            metrics.OUTAGE.labels(wait.service).set(0)

    def _affected(self, service: Service) -> bool:
        return any(wait.service == service for wait in self._waits)


class Wait:
    """One task's share in an outage: from its first `pause` until `end` or the end of the block."""

    def __init__(self, outages: Outages, service: Service, subject: str) -> None:
        self._outages = outages
        self.service = service
        self.subject = subject
        self._failures = 0

    async def pause(self, detail: str) -> None:
        self._outages.begin(self, detail)
        metrics.RETRIES.labels(self.service).inc()
        self._failures = min(self._failures + 1, 10)
        await asyncio.sleep(min(0.05 * 2**self._failures, _LONGEST_PAUSE) * random.uniform(0.7, 1))

    def end(self) -> None:
        self._failures = 0
        self._outages.end(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()
