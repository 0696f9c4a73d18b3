"""A Prometheus server with Feedwarden's rules."""

import json
from collections.abc import Sequence
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from feedwarden.services.ports import HOST
from feedwarden.services.process import Command
from feedwarden.services.programs import program
from feedwarden.services.service import Service

RULES = Path(__file__).with_name("rules.yml")


def prometheus_server() -> Path:
    return program("prometheus", "prometheus")


class Prometheus(Service):
    """Scrapes `workers` and `tritons`, each a `host:port`, every `seconds`."""

    name = "Prometheus"
    ready_line = "Server is ready to receive web requests"

    def __init__(
        self,
        port: int | None = None,
        folder: Path | None = None,
        *,
        workers: Sequence[str] = (),
        tritons: Sequence[str] = (),
        seconds: int = 5,
    ) -> None:
        super().__init__(port, folder)
        self.url = f"http://{self.address}"
        self._config = {
            "global": {"scrape_interval": f"{seconds}s", "evaluation_interval": f"{seconds}s"},
            "rule_files": [str(RULES)],
            "scrape_configs": [
                {"job_name": job, "static_configs": [{"targets": list(targets)}]}
                for job, targets in (("feedwarden", workers), ("triton", tritons))
            ],
        }

    def query(self, expression: str) -> list[tuple[dict[str, str], float]]:
        """The labels and present value of each series that a PromQL expression gives."""
        with closing(HTTPConnection(HOST, self.port, timeout=30)) as connection:
            connection.request("GET", f"/api/v1/query?{urlencode({'query': expression})}")
            reply = json.load(connection.getresponse())
        if reply["status"] != "success":
            raise ValueError(f"{expression}: {reply['error']}")
        return [(each["metric"], float(each["value"][1])) for each in reply["data"]["result"]]

    def _prepare(self) -> Command:
        config = self.folder / "prometheus.yml"
        config.write_text(json.dumps(self._config, indent=2, ensure_ascii=False), "utf-8")
        return [
            prometheus_server(),
            f"--config.file={config}",
            f"--storage.tsdb.path={self.folder / 'data'}",
            f"--web.listen-address={self.address}",
        ]
