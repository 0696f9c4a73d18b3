"""The PP-OCR networks that come in RapidOCR's wheel."""

from importlib.metadata import distribution
from pathlib import Path

from feedwarden.models.bundle import digest
from feedwarden.models.contract import Hardware
from feedwarden.models.export import exported


def _shipped(name: str) -> Path:
    return Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}")))


def detector_file() -> Path:
    return _shipped("PP-OCRv6_det_small.onnx")


def recogniser_file(hardware: Hardware) -> Path:
    """As shipped for a GPU, and in int8 for a CPU."""
    source = _shipped("PP-OCRv6_rec_small.onnx")
    if hardware.device != "cpu":
        return source
    builder = "feedwarden.models.image.ocr.quantise:build"
    return exported(f"ocr-{digest(source)}-int8-1", builder, str(source)) / "recogniser.onnx"
