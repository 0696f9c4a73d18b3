import json
import os
import shutil
import subprocess
import sysconfig

import pytest

from feedwarden.services.programs import conda_prefix
from feedwarden.settings import Settings


@pytest.fixture(scope="module")
def compose(deploy):
    return [conda_prefix("docker-compose") / "bin/docker-compose", "-f", deploy / "compose.yml"]


@pytest.fixture(scope="module")
def services(compose, output_of):
    def read(*overlay):
        env = {**os.environ, "GRAFANA_PASSWORD": "chosen"}
        config = output_of(*compose, *overlay, "config", "--format", "json", env=env)
        return json.loads(config)["services"]

    return read


def test_it_does_not_start_until_a_password_is_chosen(compose):
    env = {**os.environ, "GRAFANA_PASSWORD": ""}
    done = subprocess.run([*compose, "config"], env=env, capture_output=True, text=True)
    assert done.returncode and "choose a password" in done.stderr


def test_nothing_is_published_beyond_loopback(services):
    ports = [port for service in services().values() for port in service.get("ports", [])]
    assert {port.get("host_ip") for port in ports} == {"127.0.0.1"}


def test_every_mounted_file_exists(services):
    volumes = [volume for service in services().values() for volume in service.get("volumes", [])]
    sources = [volume["source"] for volume in volumes if volume["type"] == "bind"]
    assert sources and all(map(os.path.exists, sources))


def test_one_overlay_turns_the_gpu_on(services, deploy):
    assert "deploy" not in services()["triton"]
    triton = services("-f", deploy / "compose.gpu.yml")["triton"]
    assert triton["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def test_workers_accept_their_settings_and_have_time_to_drain(services, monkeypatch):
    worker = services()["worker"]
    for name, value in worker["environment"].items():
        monkeypatch.setenv(name, value)
    settings = Settings()
    assert (settings.kafka.brokers, settings.triton.url) == ("kafka:19092", "triton:8001")
    assert int(worker["stop_grace_period"].removesuffix("s")) > settings.worker.drain_seconds + 5


def test_hadolint_accepts_the_dockerfiles(services, output_of):
    builds = [service["build"] for service in services().values() if "build" in service]
    assert len(builds) == 2
    hadolint = shutil.which("hadolint", path=sysconfig.get_path("scripts"))
    output_of(hadolint, *(f"{b['context']}/{b['dockerfile']}" for b in builds))
