"""The second and third tiers: a fine-tuned encoder's first layers, and the rest."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

from feedwarden.models.bundle import BaseModel, digest
from feedwarden.models.contract import Hardware
from feedwarden.models.export import exported
from feedwarden.models.text.encoder import TextEncoder, Vectors, export_name, precision_for

MAX_TOKENS = 400
"""More than a window has characters, so nothing is cut off."""
_HEADS = ("head_early", "head")


class EncoderTiers:
    def __init__(
        self, base: BaseModel, changes: Path, hardware: Hardware, precision: str | None = None
    ) -> None:
        precision = precision or precision_for(hardware)
        name = export_name(base, digest(changes), precision)
        builder = "feedwarden.models.comment.network:build_export"
        folder = exported(name, builder, base.name, base.revision, str(changes), precision)
        self._encoder = TextEncoder(folder, hardware, MAX_TOKENS)
        with safe_open(changes, "numpy") as stored:
            self._heads = [
                (stored.get_tensor(f"{head}.weight"), stored.get_tensor(f"{head}.bias"))
                for head in _HEADS
            ]

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        return self._encoder.embed(texts)

    def run(self, stage: int, states: Sequence[Vectors]) -> tuple[Vectors, list[Vectors]]:
        """This stage's logits, and per text the input of the next stage."""
        pooled, following = self._encoder.run_stage(stage, states)
        weight, bias = self._heads[stage]
        # Not a BLAS product, whose rounding depends on the number of rows.
        return np.einsum("tw,ow->to", pooled, weight) + bias, following
