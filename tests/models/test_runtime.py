from pathlib import Path

import onnxruntime
import pytest

from feedwarden.errors import SetupError
from feedwarden.models.contract import Hardware
from feedwarden.models.runtime import open_session


@pytest.mark.skipif(onnxruntime.get_device() == "GPU", reason="this build can use a GPU")
def test_a_gpu_that_cannot_be_used_is_an_error_rather_than_a_slow_run():
    with pytest.raises(SetupError, match="GPU 1 was asked for"):
        open_session(Path("model.onnx"), Hardware("cuda", 1))
