"""Ports on the loopback address."""

import os
import socket

from feedwarden.errors import SetupError

HOST = "127.0.0.1"
_handed_out: set[int] = set()


def free_port() -> int:
    """A port that is free now, and that no earlier call returned."""
    while True:
        with socket.create_server((HOST, 0)) as probe:
            port: int = probe.getsockname()[1]
        if port not in _handed_out:
            _handed_out.add(port)
            return port


def require_free(port: int, service: str) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise SetupError(
            f"{service} needs port {port}: {os.strerror(error.errno or 0).lower()}. "
            f"`lsof -i :{port}` names the program that has it"
        ) from None
