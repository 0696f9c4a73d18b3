"""Open an exported network in ONNX Runtime."""

import os
from pathlib import Path

import onnxruntime

from feedwarden.errors import SetupError
from feedwarden.models.contract import Hardware

_CUDA = "CUDAExecutionProvider"


def thread_count(hardware: Hardware) -> int:
    """ONNX Runtime's own default counts the host's cores, which overloads a container's few."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return hardware.threads or usable or 1


def open_session(path: Path, hardware: Hardware) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count(hardware)
    options.log_severity_level = 3
    # Idle threads that spin would take the cores from the other models and the worker.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # A memory plan is kept per input shape, so varied lengths would grow without bound.
    options.enable_mem_pattern = False
    if hardware.device == "cpu" or hardware.emulated:
        # On a CPU this fusion is several times slower than its parts.
        return onnxruntime.InferenceSession(
            path, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
    if _CUDA in onnxruntime.get_available_providers():
        providers = [(_CUDA, {"device_id": hardware.gpu})]
        session = onnxruntime.InferenceSession(path, options, providers)
        session.disable_fallback()
        if _CUDA in session.get_providers():
            return session
    raise SetupError(
        f"GPU {hardware.gpu} was asked for, but ONNX Runtime cannot use it. "
        "Install onnxruntime-gpu in place of onnxruntime, and check the NVIDIA driver"
    )
