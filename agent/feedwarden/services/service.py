"""What every local service can do."""

import shutil
import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import ClassVar, Self

from feedwarden.cache_folder import cache_folder
from feedwarden.errors import SetupError
from feedwarden.services.ports import HOST, free_port, require_free
from feedwarden.services.process import Command, Process
from feedwarden.services.progress import console


class Service(ABC):
    """A server on loopback. Its ports and its data last across restarts.

    With no `port` it takes a free one. With no `folder`, its data is thrown away by `close`.
    """

    name: ClassVar[str]
    ready_line: ClassVar[str]
    """What it logs once it serves."""
    noise: ClassVar[str] = "$"
    """A pattern for the lines of its log that would bury the cause of a failure."""
    start_seconds: ClassVar[float] = 180

    def __init__(self, port: int | None, folder: Path | None) -> None:
        self.port = port or free_port()
        self.address = f"{HOST}:{self.port}"
        self.ports = [self.port]
        self.folder = folder or Path(mkdtemp(prefix=f"{self.name}-", dir=cache_folder("scratch")))
        self.log = self.folder / "output.log"
        self.env: Mapping[str, str] = {}
        self._shared_memory: str | None = None
        self._scratch = None if folder else self.folder
        self._process: Process | None = None

    @abstractmethod
    def _prepare(self) -> Command:
        """Fetch the program, write its configuration, and return its command."""

    def _activity(self, output: str) -> str:
        return f"starting {self.name}"

    @property
    def process(self) -> Process:
        assert self._process, f"{self.name} was never started"
        return self._process

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.running

    def start(self) -> None:
        """Return once it serves. Does nothing if it is running."""
        start_together([self])

    def stop(self) -> None:
        if self._process:
            self._process.stop()

    def kill(self) -> None:
        """End it as a crash would."""
        if self._process:
            self._process.signal(signal.SIGKILL)
        self.stop()

    def restart(self) -> None:
        self.stop()
        self.start()

    def pause(self) -> None:
        """Make it hang: connections stay open and nothing is answered."""
        self.process.signal(signal.SIGSTOP)

    def resume(self) -> None:
        self.process.signal(signal.SIGCONT)

    def close(self) -> None:
        """End it for good."""
        if self._scratch:
            self.kill()
            shutil.rmtree(self._scratch, ignore_errors=True)
        else:
            self.stop()

    def failure(self, what: str) -> SetupError:
        return self.process.failure(f"{self.name} {what}", self.noise)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _launch(self) -> None:
        self.stop()
        self.folder.mkdir(parents=True, exist_ok=True)
        command = self._prepare()
        self._process = Process(command, self.log, self.env, self._shared_memory, self._scratch)

    def _pending(self, seconds: float) -> str | None:
        """What it is busy with, or None once it serves."""
        if not self.running:
            raise self.failure("did not start")
        output = self.process.output()
        if self.ready_line in output:
            return None
        if seconds > self.start_seconds:
            raise self.failure(f"did not start in {self.start_seconds:.0f} s")
        return self._activity(output)


def start_together(services: Sequence[Service]) -> None:
    """Start services side by side, showing progress. If one fails, all of them are stopped."""
    starting = [service for service in services if not service.running]
    for service in starting:
        for port in service.ports:
            require_free(port, service.name)
    try:
        with console.status("") as status:
            for service in starting:
                status.update(f"Preparing {service.name}")
                service._launch()
            began = time.monotonic()
            waiting, shown = list(starting), 0.0
            while waiting:
                time.sleep(0.1)
                seconds = time.monotonic() - began
                activities = {service: service._pending(seconds) for service in waiting}
                for service in [each for each in waiting if not activities[each]]:
                    console.print(f"{service.name} is ready at {service.address}")
                    waiting.remove(service)
                line = f"{seconds:.0f} s: {', '.join(filter(None, activities.values()))}"
                status.update(line)
                if waiting and not console.is_terminal and seconds > shown + 30:
                    console.print(line)
                    shown = seconds
    except BaseException:
        for service in starting:
            service.kill()
        raise
