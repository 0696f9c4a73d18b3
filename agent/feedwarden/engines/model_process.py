"""A model in a process of its own, which is started again when it crashes or hangs.

Triton does not restart a Python model whose process has died. Without this, one image that
crashes a decoder would end all image moderation.
"""

import subprocess
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from msgspec import Raw, Struct, msgpack

from feedwarden.child_python import python_command
from feedwarden.engines.isolation import ModelFailure
from feedwarden.errors import SetupError
from feedwarden.models.contract import Hardware, ModelSpec
from feedwarden.settings import load_settings

_HANGS_REMEMBERED = 64


class _Reply(Struct):
    version: str = ""
    results: list[Raw] = []
    failure: str | None = None


class _Overdue(Exception):
    pass


class ModelProcess:
    """Items and results pass through still encoded. `spec` is written `module:NAME`."""

    def __init__(self, spec: str, bundle: Path, hardware: Hardware) -> None:
        self._arguments = (spec, str(bundle), hardware.device, hardware.gpu)
        self.probe = Raw(msgpack.encode(resolve_name(spec).probe))
        self._deadline = load_settings().models.deadline
        self._hung_alone: deque[int] = deque(maxlen=_HANGS_REMEMBERED)
        self._start()

    def predict(self, items: Sequence[Raw]) -> list[Raw]:
        """Raises `ModelFailure`, or `SetupError` if the model can no longer be loaded."""
        too_slow = ModelFailure(f"no answer within {self._deadline:g} s")
        # Finding the item takes longer than its caller waits, so the retry must not start afresh.
        if self._hung_alone and any(self._hung_alone.count(_mark(each)) > 1 for each in items):
            raise too_slow
        if self._process.poll() is not None:
            self._start()
        try:
            return self._exchange(items, self._deadline).results
        except _Overdue:
            self.close()
            if len(items) == 1 and items[0] != self.probe:
                self._hung_alone.append(_mark(items[0]))
            raise too_slow from None

    def close(self) -> None:
        self._connection.close()
        self._process.kill()
        self._process.wait()

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            command = python_command(f"{__name__}:serve", theirs.fileno(), *self._arguments)
            self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()])
        try:
            self.version = self._exchange([]).version
        except ModelFailure as failure:
            self.close()
            raise SetupError(f"cannot load {self._arguments[1]}: {failure}") from None

    def _exchange(self, items: Sequence[Raw], seconds: float | None = None) -> _Reply:
        try:
            self._connection.send_bytes(msgpack.encode(items))
            if not self._connection.poll(seconds):
                raise _Overdue
            reply = msgpack.decode(self._connection.recv_bytes(), type=_Reply)
        except (EOFError, OSError):
            self.close()
            raise ModelFailure(f"its process ended with status {self._process.wait()}") from None
        if reply.failure:
            raise ModelFailure(reply.failure)
        return reply


def _mark(item: Raw) -> int:
    return hash(bytes(item))


def serve(descriptor: int, spec_name: str, bundle: str, device: Any, gpu: int) -> None:
    """The child's side. It ends when the parent closes the connection, or dies."""
    connection = Connection(descriptor)
    spec: ModelSpec[Any, Any] = resolve_name(spec_name)
    try:
        settings = load_settings()
        if settings.models.device == "cuda" and device != "cuda":
            raise SetupError('models.device is "cuda", but Triton gave this model no GPU')
        folder = settings.models.bundle_of(spec.name) or Path(bundle)
        model = spec.load(folder, settings, Hardware(device, gpu, settings.models.threads))
        # The first call pays for lazy set-up, and shows that the model works at all.
        model.predict([spec.probe])
    except SetupError as error:
        connection.recv_bytes()
        connection.send_bytes(msgpack.encode(_Reply(failure=str(error))))
        return
    decode = msgpack.Decoder(list[spec.item]).decode  # type: ignore[name-defined]
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            request = connection.recv_bytes()
            try:
                items = decode(request)
                results = model.predict(items) if items else []
                reply = msgpack.encode({"version": model.version, "results": results})
            except Exception as error:
                reply = msgpack.encode(_Reply(failure=str(ModelFailure.of(error))))
            connection.send_bytes(reply)
