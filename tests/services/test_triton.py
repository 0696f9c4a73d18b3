import sys
from pathlib import Path

import pytest
from tritonclient.grpc import InferenceServerClient

from feedwarden.errors import SetupError
from feedwarden.services.stack import Stack
from feedwarden.services.triton import Triton
from feedwarden.settings import Settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Triton runs only on Linux")

CONFIG = """backend: "python"
input [{name: "x", data_type: TYPE_STRING, dims: [1]}]
output [{name: "y", data_type: TYPE_STRING, dims: [1]}]
"""


@pytest.fixture
def repository(tmp_path):
    for name, first_line in (
        ("sound", "import feedwarden"),
        ("broken", "raise OSError('no disk')"),
    ):
        (tmp_path / name / "1").mkdir(parents=True)
        (tmp_path / name / "config.pbtxt").write_text(CONFIG)
        (tmp_path / name / "1" / "model.py").write_text(
            f"{first_line}\nclass TritonPythonModel:\n  def execute(self, requests): return []\n"
        )
    return tmp_path


def test_it_serves_the_chosen_models_and_a_crash_leaves_no_shared_memory(repository):
    with Triton(repository=repository, models=["sound"]) as triton:
        with InferenceServerClient(triton.address) as client:
            assert client.is_model_ready("sound")
            assert [model.name for model in client.get_model_repository_index().models] == ["sound"]
        regions = list(Path("/dev/shm").glob(f"{triton._shared_memory}*"))
        assert regions
        triton.kill()
        assert not any(region.exists() for region in regions)


@pytest.mark.parametrize(("device", "visible"), [("cpu", ""), ("cuda", None)])
def test_gpus_are_hidden_unless_the_settings_ask_for_one(device, visible, tmp_path):
    stack = Stack(Settings(models={"device": device}), tmp_path)
    assert stack.triton.env.get("CUDA_VISIBLE_DEVICES") == visible


def test_a_model_that_cannot_load_is_reported_with_its_cause(repository):
    with pytest.raises(SetupError, match="no disk"), Triton(repository=repository):
        pass
