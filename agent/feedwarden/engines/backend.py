"""The server's side of a call: the class that each `model.py` in the Triton repository extends.

A request is one tensor of bytes, a MessagePack list of items. The response is an `Answer`.
"""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton
from msgspec import Raw, msgpack

from feedwarden.engines.isolation import predict_isolating
from feedwarden.engines.model_process import ModelProcess
from feedwarden.errors import Outage, SetupError
from feedwarden.models.contract import Answer, Hardware

_decode = msgpack.Decoder(list[Raw]).decode


class Backend:
    spec: str
    """The model's spec, as `module:NAME`."""

    def initialize(self, args: dict[str, str]) -> None:
        on_gpu = args["model_instance_kind"] == "GPU"
        hardware = Hardware("cuda" if on_gpu else "cpu", int(args["model_instance_device_id"]))
        bundle = Path(args["model_repository"], args["model_version"], "bundle")
        self._model = ModelProcess(self.spec, bundle, hardware)

    def execute(self, requests: list[Any]) -> list[Any]:
        """The requests that Triton batched go to the model as one list."""
        # A caller that timed out has sent its items again, and no longer reads this response.
        batches = [[] if each.is_cancelled() else _items(each) for each in requests]
        items = [item for batch in batches for item in batch]
        try:
            results = iter(predict_isolating(self._model.predict, items, self._model.probe))
        except (Outage, SetupError) as error:
            failure = triton.TritonError(str(error), triton.TritonError.UNAVAILABLE)
            return [triton.InferenceResponse(error=failure) for _ in requests]
        answers = (
            Answer(self._model.version, list(islice(results, len(each)))) for each in batches
        )
        tensors = (np.frombuffer(msgpack.encode(each), np.uint8)[None] for each in answers)
        return [triton.InferenceResponse([triton.Tensor("answer", each)]) for each in tensors]

    def finalize(self) -> None:
        self._model.close()


def _items(request: Any) -> list[Raw]:
    return _decode(triton.get_input_tensor_by_name(request, "items").as_numpy().tobytes())
