import socket

import pytest
import redis

from feedwarden.errors import SetupError
from feedwarden.services.ports import HOST
from feedwarden.services.redis import Redis
from feedwarden.services.service import start_together


def test_a_taken_port_is_named_before_anything_starts(tmp_path):
    with socket.create_server((HOST, 0)) as taken:
        port = taken.getsockname()[1]
        services = [Redis(folder=tmp_path / "a"), Redis(port, tmp_path / "b")]
        with pytest.raises(SetupError, match=f"Redis needs port {port}: address already in use"):
            start_together(services)
    assert not any(service.log.exists() for service in services)


def test_one_failure_stops_the_others_and_shows_its_cause(tmp_path):
    good, bad = Redis(folder=tmp_path / "a"), Redis(folder=tmp_path / "b", args=["--colour", "red"])
    with pytest.raises(SetupError, match=r"(?s)Redis did not start.*colour"):
        start_together([good, bad])
    assert not good.running


def test_port_and_data_last_across_a_crash():
    with Redis() as server, redis.Redis.from_url(server.url) as client:
        client.set("kept", 1)
        client.save()
        server.kill()
        assert not server.running
        server.start()
        assert redis.Redis.from_url(server.url).get("kept") == b"1"
    assert not server.folder.exists()


def test_a_paused_service_hangs_until_resumed():
    with Redis() as server, socket.create_connection((HOST, server.port), 0.2) as client:
        server.pause()
        client.sendall(b"PING\r\n")
        with pytest.raises(TimeoutError):
            client.recv(7)
        server.resume()
        client.settimeout(30)
        assert client.recv(7) == b"+PONG\r\n"
