"""NVIDIA's Triton Inference Server, from the `nvidia-pytriton` wheel."""

import os
import re
import secrets
import shutil
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from ctypes.util import find_library
from importlib.util import find_spec
from pathlib import Path

from feedwarden.errors import SetupError
from feedwarden.models.bundle import SHIPPED
from feedwarden.services.ports import HOST, free_port
from feedwarden.services.process import Command
from feedwarden.services.service import Service

_STUB = "triton_python_backend_stub"
_PYTHON = sysconfig.get_python_version()


def _installation() -> Path:
    if sys.platform != "linux":
        raise SetupError("Triton runs only on Linux. `feedwarden score` needs no services")
    wheel = find_spec("pytriton")
    if not (wheel and wheel.origin):
        raise SetupError.missing_extra("local", ModuleNotFoundError(name="nvidia-pytriton"))
    library = Path(sysconfig.get_config_var("LIBDIR"), f"libpython{_PYTHON}.so.1.0")
    if not (library.exists() or find_library(f"python{_PYTHON}")):
        raise SetupError(
            f"Triton needs {library.name}, which this Python lacks. Install your system's "
            f"libpython{_PYTHON} package, or use a Python from `uv python install`"
        )
    return Path(wheel.origin).parent / "tritonserver"


class Triton(Service):
    """Serves `models`, or else all of `repository`, over gRPC at `address`.

    It sees the machine's GPUs only if `gpu` is set.
    """

    name = "Triton"
    # Triton opens this port last, after every model has loaded, and exits if one cannot.
    ready_line = "Started Metrics Service"
    noise = r'$|[|+"]|I\d{4} |.*(CUDA driver|CudaDriverHelper)'
    start_seconds = 3600

    def __init__(
        self,
        port: int | None = None,
        folder: Path | None = None,
        *,
        metrics_port: int | None = None,
        repository: Path = SHIPPED,
        models: Sequence[str] | None = None,
        gpu: bool = False,
        args: Command = (),
        env: Mapping[str, str] | None = None,
    ) -> None:
        self._home = _installation()
        super().__init__(port, folder)
        self.metrics_port = metrics_port or free_port()
        self.metrics_address = f"{HOST}:{self.metrics_port}"
        self.ports.append(self.metrics_port)
        self._repository = repository.resolve()
        self.models = models or sorted(c.parent.name for c in repository.glob("*/config.pbtxt"))
        self._args = args
        self._shared_memory = f"feedwarden-{secrets.token_hex(6)}"
        libraries = (
            sysconfig.get_config_var("LIBDIR"),
            str(self._home.parent.parent / "nvidia_pytriton.libs"),
            os.environ.get("LD_LIBRARY_PATH"),
        )
        self.env = {
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, libraries)),
            # The stub embeds Python, and takes the first `python3` on PATH for its environment.
            "PATH": os.pathsep.join((str(Path(sys.executable).parent), *os.get_exec_path())),
            # Triton puts models on any GPU it finds, which the default ONNX Runtime cannot use.
            **({} if gpu else {"CUDA_VISIBLE_DEVICES": ""}),
            **(env or {}),
        }

    def _prepare(self) -> Command:
        backend, served = self.folder / "backends" / "python", self.folder / "models"
        for folder in (backend, served):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        for part in (self._home / "backends" / "python").iterdir():
            (backend / part.name).symlink_to(part)
        stub = self._home / "python_backend_stubs" / _PYTHON / _STUB
        if not stub.exists():
            raise SetupError(f"this Triton has no backend for Python {_PYTHON}: use 3.12")
        Path(shutil.copy(stub, backend)).chmod(0o755)
        # Links choose the models. Triton's own way, explicit control, lets any client load code.
        for model in self.models:
            if not (self._repository / model).is_dir():
                raise SetupError(f"{self._repository} has no model `{model}`")
            (served / model).symlink_to(self._repository / model)
        return [
            self._home / "bin" / "tritonserver",
            f"--model-repository={served}",
            f"--backend-directory={backend.parent}",
            f"--backend-config=python,shm-region-prefix-name={self._shared_memory}",
            "--allow-http=false",
            *(f"--grpc-address={HOST}", f"--grpc-port={self.port}"),
            *(f"--metrics-address={HOST}", f"--metrics-port={self.metrics_port}"),
            "--exit-timeout-secs=3",
            *self._args,
        ]

    def _activity(self, output: str) -> str:
        loaded = set(re.findall(r"successfully loaded '([^']+)'", output))
        left = ", ".join(model for model in self.models if model not in loaded)
        if not left:
            return super()._activity(output)
        return f"Triton is loading {left} (the first start exports each model, which takes minutes)"
