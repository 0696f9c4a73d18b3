"""A child process that cannot outlive this one."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from feedwarden.errors import SetupError
from feedwarden.services import keeper

Command = Sequence[str | Path]


class Process:
    """A command, with all that it starts, writing to `log`.

    Regions of shared memory whose names start with `shared_memory` are removed when it ends. The
    folder `scratch` is removed if this process dies first.
    """

    def __init__(
        self,
        command: Command,
        log: Path,
        env: Mapping[str, str] | None = None,
        shared_memory: str | None = None,
        scratch: Path | None = None,
    ) -> None:
        self._log = log
        orders = {"command": command, "shared_memory": shared_memory, "scratch": scratch}
        with log.open("wb") as output:
            # Its own session keeps the terminal's Ctrl-C away, so that we choose the order.
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", keeper.__file__, json.dumps(orders, default=str)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                bufsize=0,
                env={**os.environ, **(env or {})},
                start_new_session=True,
            )
        assert self._keeper.stdout
        with self._keeper.stdout as pipe:
            announced = pipe.readline()
        if not announced:
            self.stop()
            raise self.failure(f"cannot run {command[0]}")
        self.pid = int(announced)

    @property
    def running(self) -> bool:
        return self._keeper.poll() is None

    def output(self) -> str:
        return self._log.read_text("utf-8", errors="replace")

    def failure(self, summary: str, noise: str = "$") -> SetupError:
        """An error with the last lines of output, less those that start with the pattern."""
        lines = [line for line in self.output().splitlines() if not re.match(noise, line)]
        ending = "\n".join(f"  {line[:1000]}" for line in lines[-20:])
        return SetupError(f"{summary}. The end of its output:\n{ending}")

    def signal(self, number: int) -> None:
        if self.running:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, number)

    def wait(self) -> int:
        return self._keeper.wait()

    def stop(self) -> None:
        """Ask it to end, kill it if it takes too long, and wait."""
        assert self._keeper.stdin
        if not self._keeper.stdin.closed:
            with suppress(BrokenPipeError), self._keeper.stdin as pipe:
                pipe.write(b".")
        self.wait()


def run(command: Command, purpose: str, env: Mapping[str, str] | None = None) -> None:
    """Run a command to its end. If it fails, raise "cannot <purpose>" with its output."""
    with NamedTemporaryFile() as log:
        process = Process(command, Path(log.name), env)
        try:
            if process.wait():
                raise process.failure(f"cannot {purpose}")
        finally:
            process.stop()
