"""Running a short command against the services."""

from collections.abc import Coroutine
from typing import Any, TypeVar

import uvloop

from feedwarden.errors import Outage, SetupError
from feedwarden.monitoring.logs import configure_logs

Result = TypeVar("Result")


def run_command(command: Coroutine[Any, Any, Result]) -> Result:
    """A person is waiting, so an outage is reported rather than waited out."""
    configure_logs("warning")
    try:
        return uvloop.run(command)
    except Outage as outage:
        raise SetupError(str(outage)) from None
