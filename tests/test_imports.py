"""Imports point one way, and nothing heavy loads before it is needed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import feedwarden

SOURCE = Path(feedwarden.__file__).parent
MODEL_LIBRARIES = {"torch", "transformers", "onnxruntime", "scipy", "PIL", "lightgbm", "tokenizers"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    timings = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return set(re.findall(r"(?m)\| +(\w+)[\w.]*$", timings))


def test_help_loads_no_model_or_service_library():
    loaded = imported_by("-m", "feedwarden", "--help")
    assert "typer" in loaded
    assert not loaded & {*MODEL_LIBRARIES, "numpy", "faust", "pydantic"}


def test_the_worker_needs_no_model_library():
    pipelines = ", ".join(
        f"feedwarden.pipelines.{kind}" for kind in ("comment", "headline", "image")
    )
    engines = "feedwarden.engines.triton, feedwarden.engines.caching"
    loaded = imported_by("-c", f"import feedwarden.stream.process, {pipelines}, {engines}")
    assert "faust" in loaded
    assert not loaded & MODEL_LIBRARIES


def test_scoring_a_comment_loads_no_other_kinds_libraries():
    loaded = imported_by("-m", "feedwarden", "score", "--text", "Hello")
    assert "onnxruntime" in loaded
    assert not loaded & {"torch", "transformers", "faust", "lightgbm", "cv2", "ctranslate2"}


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("", "feedwarden_training"),
        ("policy", r"feedwarden\.(stream|engines)|aiokafka|faust"),
        ("models", r"feedwarden\.(stream|engines|policy)|triton"),
        ("pipelines", r"feedwarden\.stream|aiokafka|faust|triton"),
    ],
)
def test_a_layer_does_not_import_the_ones_above_it(folder, forbidden):
    pattern = re.compile(rf"(?m)^\s*(from|import) ({forbidden})")
    files = (SOURCE / folder).rglob("*.py")
    assert [path.name for path in files if pattern.search(path.read_text("utf-8"))] == []
