"""Export a Hugging Face text encoder, whole or in stages, for `TextEncoder`."""

import copy
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from feedwarden.models.onnx_export import Precision, export_onnx


def load_encoder(name: str, revision: str | None) -> Any:
    # Eager attention is the form that export can fuse, and it trains faster on short texts.
    return AutoModel.from_pretrained(
        name, revision=revision, dtype=torch.float32, attn_implementation="eager"
    )


def mean_pooled(states: Tensor, mask: Tensor) -> Tensor:
    weights = mask.unsqueeze(-1).to(states.dtype)
    return (states * weights).sum(1) / weights.sum(1)


def build_frozen(folder: Path, name: str, revision: str | None, precision: Precision) -> None:
    encoder = load_encoder(name, revision)
    write_tokens(folder, name, revision, encoder.get_input_embeddings().weight)
    write_stages(folder, encoder, [], precision)


def write_tokens(folder: Path, name: str, revision: str | None, table: Tensor) -> None:
    """The table is mapped into memory, so only the rows of tokens that occur are ever read."""
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision).backend_tokenizer
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    np.save(folder / "tokens.npy", table.detach().half().numpy())


def write_stages(folder: Path, encoder: Any, cuts: list[int], precision: Precision) -> None:
    """Cut the layers after each count in `cuts`, and check that the parts add up to the whole."""
    config = encoder.config
    width = encoder.get_input_embeddings().embedding_dim
    encoder.eval().set_input_embeddings(nn.Embedding(1, width))
    states, mask = torch.randn(2, 9, width) / 20, torch.ones(2, 9, dtype=torch.long)
    mask[0, -2:] = 0
    expected = mean_pooled(encoder(inputs_embeds=states, attention_mask=mask)[0], mask)
    axes = {name: {0: "texts", 1: "tokens"} for name in ("states", "mask", "next_states")}
    for index, (first, last) in enumerate(pairwise([0, *cuts, config.num_hidden_layers])):
        stage = _Stage(encoder, first, last)
        export_onnx(
            stage,
            {"states": states, "mask": mask},
            ["pooled", "next_states"],
            axes | {"pooled": {0: "texts"}},
            folder / f"stage{index}.onnx",
            precision,
            (config.num_attention_heads, config.hidden_size),
        )
        pooled, states = (each.detach() for each in stage(states, mask))
    if not torch.allclose(pooled, expected, atol=1e-3):
        raise ValueError(f"a {config.model_type} encoder cannot be run in stages")


class _Stage(nn.Module):
    def __init__(self, encoder: Any, first: int, last: int) -> None:
        super().__init__()
        self.encoder = copy.deepcopy(encoder)
        count = encoder.config.num_hidden_layers
        lists = (each for each in self.encoder.modules() if isinstance(each, nn.ModuleList))
        layers = next(each for each in lists if len(each) == count)
        del layers[last:]
        del layers[:first]
        if first:
            self.encoder.embeddings = _AlreadyEmbedded()

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = self.encoder(inputs_embeds=states, attention_mask=mask)[0]
        return mean_pooled(states, mask), states


class _AlreadyEmbedded(nn.Module):
    def forward(self, *_: object, inputs_embeds: Tensor, **__: object) -> Tensor:
        return inputs_embeds
