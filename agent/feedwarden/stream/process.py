"""A worker as a process: its logs, signals and exit status."""

import asyncio
import ctypes
import gc
import logging
import os
import platform
import signal
import threading

import uvloop

from feedwarden.engines.opening import open_engine
from feedwarden.errors import SetupError
from feedwarden.monitoring.logs import configure_logs
from feedwarden.settings import Settings
from feedwarden.stream.worker import Worker

_CLOSE_SECONDS = 5
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
log = logging.getLogger(__name__)


def run_worker(settings: Settings) -> int:
    """Until SIGTERM or Ctrl-C. Gives the exit status, or raises `SetupError`."""
    configure_logs(settings.worker.log_level)
    # Batches make many short-lived objects and hardly any cycles.
    gc.freeze()
    gc.set_threshold(50_000)
    _return_large_blocks()
    try:
        uvloop.run(_serve(settings))
    except SetupError:
        raise
    except Exception:
        log.exception("stopped by a bug; unfinished posts will be read again")
        return 1
    log.info("stopped")
    return 0


def _return_large_blocks() -> None:
    """Left alone, glibc puts large images on its heap, and keeps the holes that they leave."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 16 * 2**20)


async def _serve(settings: Settings) -> None:
    engine = open_engine(settings, remote=True)
    try:
        worker = Worker(settings, engine)
        deadline = threading.Timer(settings.worker.drain_seconds + _CLOSE_SECONDS, _leave_now)
        deadline.daemon = True

        def on_signal() -> None:
            if deadline.is_alive():
                _leave_now()
            deadline.start()
            worker.stop()

        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, on_signal)
        try:
            await worker.run()
        finally:
            if not deadline.is_alive():
                deadline.start()
    finally:
        await engine.close()


def _leave_now() -> None:
    """Safe at any moment, since only finished work has been committed."""
    log.warning("leaving without waiting further; unfinished posts will be read again")
    os._exit(1)
