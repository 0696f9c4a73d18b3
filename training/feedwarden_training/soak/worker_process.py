"""`feedwarden run` as a child process."""

import asyncio
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import aiohttp

from feedwarden.services.ports import HOST, free_port
from feedwarden.services.process import Process


class WorkerProcess:
    """`variables` are its settings. `python` may stand in for `-m feedwarden`."""

    def __init__(
        self,
        folder: Path,
        variables: Mapping[str, str],
        python: Sequence[str | Path] = ("-m", "feedwarden"),
    ) -> None:
        self.port = free_port()
        self.log = folder / f"worker-{self.port}.log"
        own = {"FEEDWARDEN_WORKER_HOST": HOST, "FEEDWARDEN_WORKER_PORT": str(self.port)}
        self.process = Process([sys.executable, *python, "run"], self.log, {**variables, **own})

    async def get(self, path: str) -> tuple[int, str]:
        """The status is 0 while it is not listening."""
        try:
            async with aiohttp.request("GET", f"http://{HOST}:{self.port}{path}") as response:
                return response.status, await response.text()
        except aiohttp.ClientError:
            return 0, ""

    async def ready(self) -> None:
        while (await self.get("/readyz"))[0] != 200:
            if not self.process.running:
                raise self.process.failure("a worker stopped by itself")
            await asyncio.sleep(0.2)

    async def end(self, number: int = signal.SIGTERM) -> int:
        self.process.signal(number)
        return await asyncio.to_thread(self.process.wait)

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])
