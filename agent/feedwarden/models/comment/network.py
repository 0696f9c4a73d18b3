"""The fine-tuned encoder in PyTorch, which only training and the one-time export import."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from feedwarden.models.comment.config import OUTPUTS
from feedwarden.models.onnx_export import Precision
from feedwarden.models.text.encoder_export import (
    load_encoder,
    mean_pooled,
    write_stages,
    write_tokens,
)

TOKEN_RANK = 32
BARE_TOKEN_SHARE = 0.15
"""Tokens trained without their offset, so that the layers go on reading the base's meanings."""


class CommentNetwork(nn.Module):
    """Any Hugging Face encoder with mean pooling and one linear head for all tasks.

    The base model's embedding table stays frozen. A low-rank offset per token is learnt instead,
    which is small enough to ship and gives romanised word pieces meanings of their own.
    A second head reads the first third of the layers, so that plain cases can stop there.
    """

    def __init__(self, base: str, revision: str | None = None) -> None:
        super().__init__()
        self.encoder = load_encoder(base, revision)
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None
        table = self.encoder.get_input_embeddings().requires_grad_(False)
        self.token_offsets = nn.Embedding(table.num_embeddings, TOKEN_RANK, sparse=True)
        self.token_projection = nn.Linear(TOKEN_RANK, table.embedding_dim, bias=False)
        self.head = nn.Linear(self.encoder.config.hidden_size, OUTPUTS)
        self.head_early = nn.Linear(self.encoder.config.hidden_size, OUTPUTS)
        self.early_layers: int = max(1, self.encoder.config.num_hidden_layers // 3)
        nn.init.zeros_(self.token_offsets.weight)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the early head, and of the final one."""
        offsets = self.token_offsets(input_ids)
        if self.training:
            offsets = offsets * (torch.rand_like(offsets[..., :1]) > BARE_TOKEN_SHARE)
        embedded = self.encoder.get_input_embeddings()(input_ids) + self.token_projection(offsets)
        output = self.encoder(
            inputs_embeds=embedded, attention_mask=attention_mask, output_hidden_states=True
        )
        early = mean_pooled(output.hidden_states[self.early_layers], attention_mask)
        return self.head_early(early), self.head(mean_pooled(output[0], attention_mask))

    def token_table(self) -> Tensor:
        table: Tensor = self.encoder.get_input_embeddings().weight
        offsets: Tensor = self.token_projection(self.token_offsets.weight)
        return table + offsets

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def save_changes(self, path: Path, untrained: "CommentNetwork") -> None:
        """Store each matrix as its int8 difference from the base model, without unchanged rows."""
        start, tensors = untrained.trained(), {}
        for name, parameter in self.trained().items():
            value = parameter.detach().cpu()
            if value.ndim == 1 or name.startswith(("head", "token_projection")):
                tensors[name] = value
                continue
            change = value - start[name].detach()
            rows = change.any(dim=1).nonzero()[:, 0]
            scale = change[rows].abs().amax(dim=1, keepdim=True) / 127
            tensors[f"{name}.rows"] = rows.int()
            tensors[f"{name}.scale"] = scale
            tensors[f"{name}.change"] = (change[rows] / scale).round().to(torch.int8)
        path.write_bytes(save(tensors))

    @torch.no_grad()
    def load_changes(self, path: Path) -> None:
        tensors = load_file(path)
        for name, parameter in self.trained().items():
            if name in tensors:
                parameter.copy_(tensors[name])
            else:
                change = tensors[f"{name}.change"] * tensors[f"{name}.scale"]
                parameter[tensors[f"{name}.rows"].long()] += change


@torch.no_grad()
def build_export(
    folder: Path, base: str, revision: str | None, changes: str, precision: Precision
) -> None:
    network = CommentNetwork(base, revision)
    network.load_changes(Path(changes))
    write_tokens(folder, base, revision, network.token_table())
    write_stages(folder, network.encoder, [network.early_layers], precision)
