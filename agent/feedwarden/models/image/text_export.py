"""Export a text encoder, or a joint model's text tower, for `TextEncoder`."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoTokenizer

from feedwarden.models.image.vision_export import load_tuned
from feedwarden.models.onnx_export import Precision, export_onnx
from feedwarden.models.text.encoder_export import write_stages, write_tokens


class _PaddedTower(nn.Module):
    """SigLIP pads every text to full length, attends to the padding, and reads the last place."""

    def __init__(self, tower: Any, padding: Tensor) -> None:
        super().__init__()
        self.tower, self.padding = tower, padding
        self.places = tower.embeddings.position_embedding.weight

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        length = len(self.places)
        given = mask.unsqueeze(-1) * (states - self.padding)
        padded = nn.functional.pad(given, (0, 0, 0, length))[:, :length] + self.padding
        last = self.tower.encoder(inputs_embeds=padded + self.places).last_hidden_state[:, -1]
        return self.tower.head(self.tower.final_layer_norm(last)), states + 0


def build(
    folder: Path, name: str, revision: str | None, precision: Precision, tuned: str | None
) -> None:
    model = load_tuned(name, revision, tuned)
    if not hasattr(model, "text_model"):
        write_tokens(folder, name, revision, model.get_input_embeddings().weight)
        write_stages(folder, model, [], precision)
        return
    table = model.text_model.embeddings.token_embedding.weight
    write_tokens(folder, name, revision, table)
    padding = table[AutoTokenizer.from_pretrained(name, revision=revision).pad_token_id]
    example = {"states": torch.zeros(2, 9, len(padding)), "mask": torch.ones(2, 9).long()}
    axes = {name: {0: "texts", 1: "tokens"} for name in ("states", "mask", "next_states")}
    export_onnx(
        _PaddedTower(model.text_model, padding.detach().clone()),
        example,
        ["pooled", "next_states"],
        axes | {"pooled": {0: "texts"}},
        folder / "stage0.onnx",
        precision,
    )
