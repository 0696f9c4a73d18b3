"""A Redis server."""

from pathlib import Path

from feedwarden.services.ports import HOST
from feedwarden.services.process import Command
from feedwarden.services.programs import program
from feedwarden.services.service import Service


def redis_server() -> Path:
    return program("redis-server", "redis-server")


class Redis(Service):
    """`args` come last on its command line, so they override ours."""

    name = "Redis"
    ready_line = "Ready to accept connections"

    def __init__(
        self, port: int | None = None, folder: Path | None = None, *, args: Command = ()
    ) -> None:
        super().__init__(port, folder)
        self.url = f"redis://{self.address}"
        self._args = args
        # Redis refuses to start under a locale that is named but not installed.
        self.env = {"LC_ALL": "C"}

    def _prepare(self) -> Command:
        return [
            *(redis_server(), "--bind", HOST, "--port", str(self.port), "--dir", self.folder),
            *("--maxmemory", "512mb", "--maxmemory-policy", "volatile-lru", *self._args),
        ]
