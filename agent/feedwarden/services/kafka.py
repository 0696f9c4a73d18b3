"""One Apache Kafka broker in KRaft mode, from Maven Central."""

import json
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from feedwarden.services.downloads import downloaded
from feedwarden.services.ports import HOST, free_port
from feedwarden.services.process import Command, run
from feedwarden.services.programs import conda_prefix, program
from feedwarden.services.service import Service

VERSION = "4.1.1"
OLDEST_JAVA = 17
_CLUSTER_ID = "ZmVlZHdhcmRlbi1sb2NhbA"
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
# The optimising compiler and a concurrent collector cost a small broker more CPU than they save.
_LIGHT_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx1g")
_LOGGING = (
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
)
_SINGLE_BROKER = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "broker.heartbeat.interval.ms": 500,
    # After a crash, the broker waits this long for its own old registration to lapse.
    "broker.session.timeout.ms": 4000,
    "num.network.threads": 1,
    "num.io.threads": 2,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
}


@cache
def java_home() -> Path:
    """The Java on PATH if Kafka can run on it, or else conda-forge's."""
    if found := shutil.which("java"):
        facts = subprocess.run(
            [found, "-XshowSettings:properties", "-version"], capture_output=True, text=True
        )
        properties = dict(re.findall(r"(\S+) = (.*)", facts.stderr))
        if float(properties.get("java.specification.version", 0)) >= OLDEST_JAVA:
            return Path(properties["java.home"])
    return conda_prefix(f"openjdk>={OLDEST_JAVA}") / "lib" / "jvm"


def kafka_jars() -> Path:
    def resolve(folder: Path) -> None:
        with TemporaryDirectory(dir=folder.parent) as work:
            pom = shutil.copy(Path(__file__).with_name("kafka-pom.xml"), work)
            run(
                [
                    *(program("mvn", "maven"), "--batch-mode", "--quiet", "--strict-checksums"),
                    *("--file", pom, _COPY_JARS, f"-Dkafka.version={VERSION}"),
                    *(f"-DoutputDirectory={folder}", f"-Dmaven.repo.local={work}/repository"),
                ],
                "fetch Kafka from Maven Central",
                env={"JAVA_HOME": str(java_home())},
            )

    return downloaded(f"kafka-{VERSION}", "Maven Central", resolve)


class Kafka(Service):
    """`address` is always a plaintext listener.

    `listeners` adds others, as `{name: (security protocol, port)}`. `properties` override the
    broker's, and `format_args` go to `kafka-storage format`, such as `--add-scram`.
    """

    name = "Kafka"
    ready_line = "Kafka Server started"
    noise = r"$|\s+at "

    def __init__(
        self,
        port: int | None = None,
        folder: Path | None = None,
        *,
        properties: Mapping[str, object] | None = None,
        listeners: Mapping[str, tuple[str, int]] | None = None,
        format_args: Sequence[str] = (),
    ) -> None:
        super().__init__(port, folder)
        self.properties = dict(properties or {})
        self._format_args = format_args
        self._listeners = {
            "PLAINTEXT": ("PLAINTEXT", self.port),
            "CONTROLLER": ("PLAINTEXT", free_port()),
            **(listeners or {}),
        }
        self.ports = [port for _, port in self._listeners.values()]

    def _prepare(self) -> Command:
        java = (java_home() / "bin" / "java", *_LIGHT_JVM, *_LOGGING, "-cp", kafka_jars() / "*")
        data, config = self.folder / "data", self.folder / "server.properties"
        listeners = self._listeners.items()
        addresses = ",".join(f"{name}://{HOST}:{port}" for name, (_, port) in listeners)
        properties = {
            **_SINGLE_BROKER,
            "log.dirs": data,
            "listeners": addresses,
            "advertised.listeners": addresses,
            "listener.security.protocol.map": ",".join(f"{n}:{p}" for n, (p, _) in listeners),
            "controller.quorum.voters": f"1@{HOST}:{self._listeners['CONTROLLER'][1]}",
            **self.properties,
        }
        config.write_bytes(b"".join(_property(*entry) for entry in properties.items()))
        if not (data / "meta.properties").exists():
            tool = ("kafka.tools.StorageTool", "format", "-t", _CLUSTER_ID, "-c", config)
            run([*java, *tool, *self._format_args], "format Kafka's storage")
        return [*java, "kafka.Kafka", config]


def _property(key: str, value: object) -> bytes:
    """Java reads properties as Latin-1, with the same escapes as JSON for everything else."""
    return f"{key}={json.dumps(str(value))[1:-1]}\n".encode()
