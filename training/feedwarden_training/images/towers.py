"""Encoders whose top layers learn, each giving a vector for any rows of the training images."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor, nn
from transformers import AutoTokenizer

from feedwarden.models.bundle import BaseModel
from feedwarden.models.image.encoders import TEXT_TOKENS, encoder_text
from feedwarden.models.image.ensemble import Array
from feedwarden.models.image.vision_export import scaling_of
from feedwarden.models.text.encoder import export_name
from feedwarden.models.text.encoder_export import load_encoder, mean_pooled
from feedwarden_training.images.corpus import Example
from feedwarden_training.images.extraction import per_image, picture_of
from feedwarden_training.loop import best_device, mixed_precision

RANK = 64
"""Of a matrix's stored change. For a base-size layer that is 1.8 MB in place of 14."""


class Tower(nn.Module):
    """One tower of a base model, frozen but for its top layers and the pooling above them."""

    def __init__(self, base: BaseModel, part: str, layers: int) -> None:
        super().__init__()
        self.device = best_device()
        model = load_encoder(base.name, base.revision).requires_grad_(False)
        self.tower = getattr(model, part, model).to(self.device)
        self._is_joint = self.tower is not model
        self._stack = [each for each in self.tower.modules() if isinstance(each, nn.ModuleList)][-1]
        first = next(self._stack[-layers:].parameters())
        for parameter in reversed(list(self.tower.parameters())):
            parameter.requires_grad_(True)
            if parameter is first:
                break
        named = model.named_parameters()
        self._tuned = {
            name: (now, now.detach().clone()) for name, now in named if now.requires_grad
        }

    @torch.no_grad()
    def save(self, path: Path) -> None:
        tensors = {}
        for name, (now, before) in self._tuned.items():
            if now.ndim == 2 and min(now.shape) > 2 * RANK:
                left, sizes, right = torch.linalg.svd(now - before, full_matrices=False)
                tensors[f"{name}.left"] = (left * sizes)[:, :RANK].half()
                tensors[f"{name}.right"] = right[:RANK].half()
            elif not now.equal(before):
                tensors[name] = now
        path.write_bytes(save({name: each.cpu().contiguous() for name, each in tensors.items()}))


class VisionTower(Tower):
    """The frozen layers read each image once, and what they give is kept in the cache."""

    def __init__(self, base: BaseModel, layers: int, examples: Sequence[Example]) -> None:
        super().__init__(base, "vision_model", layers)
        self._scaling = scaling_of(self.tower, base.name, base.revision)
        self._states: list[Tensor] = []
        lowest = self._stack[-layers:][0]
        with lowest.register_forward_pre_hook(lambda _, given: self._states.append(given[0])):
            self._below(examples[0].image or b"")
            self._shape = self._states[0].shape[1:]
            self._kept = per_image(export_name(base, "below", str(layers)), examples, self._below)
        del self._stack[:-layers]
        lowest.register_forward_pre_hook(lambda _, given: (self._states.pop(), *given[1:]))

    def forward(self, rows: list[int]) -> Any:
        kept = np.stack([np.frombuffer(self._kept[row], np.float16) for row in rows])
        self._states = [torch.from_numpy(kept).to(self.device).float().view(-1, *self._shape)]
        # The hook puts the kept states in the place of what these pixels become.
        side = self._scaling.side
        blank = torch.zeros(len(rows), 3, side, side, device=self.device)
        return self.tower(pixel_values=blank).pooler_output.flatten(1)

    @torch.no_grad()
    def _below(self, image: bytes) -> bytes:
        self._states.clear()
        pixels = torch.from_numpy(self._scaling.pixels(picture_of(image)))
        with mixed_precision(self.device):
            self.tower(pixel_values=pixels[None].to(self.device))
        return self._states[0].half().cpu().numpy().tobytes()


class TextTower(Tower):
    def __init__(self, base: BaseModel, layers: int, texts: Sequence[str]) -> None:
        super().__init__(base, "text_model", layers)
        self._tokenizer = AutoTokenizer.from_pretrained(base.name, revision=base.revision)
        self._texts = [encoder_text(text) for text in texts]

    def forward(self, rows: list[int]) -> Any:
        tokens = self._tokenizer(
            [self._texts[row] for row in rows],
            padding="max_length" if self._is_joint else "longest",
            truncation=True,
            max_length=TEXT_TOKENS,
            return_tensors="pt",
        ).to(self.device)
        if self._is_joint:
            return self.tower(input_ids=tokens["input_ids"]).pooler_output
        return mean_pooled(self.tower(**tokens)[0], tokens["attention_mask"])


class FrozenTower(nn.Module):
    def __init__(self, vectors: Array) -> None:
        super().__init__()
        self._vectors = torch.tensor(vectors, device=best_device())

    def forward(self, rows: list[int]) -> Tensor:
        return self._vectors[rows]
