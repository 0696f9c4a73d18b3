"""Export a vision encoder from the Hub. It runs in a builder's process."""

from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers.image_processing_base import ImageProcessingMixin

from feedwarden.models.image.encoders import Scaling
from feedwarden.models.onnx_export import Precision, export_onnx
from feedwarden.models.text.encoder_export import load_encoder

_INNER_DEPTH = 2 / 3


class Tower(nn.Module):
    """Pixels to the encoder's own summary, and the mean patch of an inner layer.

    The summary says what a picture shows. The inner layer keeps more of its style and layout.
    """

    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        output = self.encoder(pixel_values=pixels, output_hidden_states=True)
        inner = output.hidden_states[round(_INNER_DEPTH * (len(output.hidden_states) - 1))]
        return output.pooler_output.flatten(1), inner.mean(dim=1)


def load_tuned(name: str, revision: str | None, tuned: str | None) -> Any:
    """The base model with `tuned`, a file of new parameters and of changes as two factors."""
    model = load_encoder(name, revision)
    tensors = load_file(tuned) if tuned else {}
    for key, parameter in model.state_dict().items():
        if f"{key}.left" in tensors:
            left, right = (tensors.pop(f"{key}.{side}").float() for side in ("left", "right"))
            tensors[key] = parameter + left @ right
    if model.load_state_dict(tensors, strict=False).unexpected_keys:
        raise ValueError(f"{tuned} holds layers that {name} lacks")
    return model


def scaling_of(encoder: Any, name: str, revision: str | None) -> Scaling:
    processor, _ = ImageProcessingMixin.get_image_processor_dict(name, revision=revision)
    return Scaling(encoder.config.image_size, processor["image_mean"], processor["image_std"])


def build(
    folder: Path, name: str, revision: str | None, precision: Precision, tuned: str | None
) -> None:
    model = load_tuned(name, revision, tuned)
    encoder = getattr(model, "vision_model", model)
    scaling = scaling_of(encoder, name, revision)
    (folder / "pixels.json").write_bytes(msgspec.json.encode(scaling))
    example = {"pixels": torch.zeros(1, 3, scaling.side, scaling.side)}
    export_onnx(
        Tower(encoder), example, ["summary", "inner"], {}, folder / "vision.onnx", precision
    )
