"""Running a short command against the services."""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import uvloop

from feedwarden.errors import Outage, SetupError
from feedwarden.monitoring.logs import configure_logs

Result = TypeVar("Result")


@contextmanager
def command_runner() -> Iterator[asyncio.Runner]:
    """A person is waiting, so an outage is reported rather than waited out."""
    configure_logs("warning")
    try:
        with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
            yield runner
    except Outage as outage:
        raise SetupError(str(outage)) from None


def run_command(command: Coroutine[Any, Any, Result]) -> Result:
    with command_runner() as runner:
        return runner.run(command)
