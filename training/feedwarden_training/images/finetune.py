"""Fine-tune the top layers of a bundle's encoders together, as the CASE 2023 paper does."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from transformers import AutoTokenizer

from feedwarden.inputs.labels import LABELS, TASKS
from feedwarden.models.bundle import BaseModel
from feedwarden.models.image.encoders import TEXT_TOKENS, encoder_text, tuned_file
from feedwarden.models.image.features import VISION
from feedwarden.models.image.vision_export import scaling_of
from feedwarden.models.text.encoder_export import load_encoder, mean_pooled
from feedwarden_training.images.corpus import Example
from feedwarden_training.images.extraction import picture_of
from feedwarden_training.loop import best_device, checkpoint_for, fit

_BATCH, _HIDDEN = 16, 128
_UNKNOWN = -100
"""The class that PyTorch's cross-entropy passes over."""


class _Encoder(nn.Module):
    """One tower of a base model, frozen but for its top layers."""

    def __init__(self, role: str, base: BaseModel, layers: int) -> None:
        super().__init__()
        model = load_encoder(base.name, base.revision).requires_grad_(False)
        self._joint = hasattr(model, "text_model")
        self.tower = getattr(model, "vision_model" if role == VISION else "text_model", model)
        stacks = [each for each in self.tower.modules() if isinstance(each, nn.ModuleList)]
        stacks[-1][-layers:].requires_grad_(True)
        self._tuned = {name: each for name, each in model.named_parameters() if each.requires_grad}
        self._tokenizer: Any = None
        if role != VISION:
            self._tokenizer = AutoTokenizer.from_pretrained(base.name, revision=base.revision)

    def forward(self, pixels: Tensor, texts: list[str]) -> Any:
        if self._tokenizer is None:
            return self.tower(pixel_values=pixels).pooler_output.flatten(1)
        padding = "max_length" if self._joint else "longest"
        tokens = self._tokenizer(
            texts, padding=padding, truncation=True, max_length=TEXT_TOKENS, return_tensors="pt"
        ).to(pixels.device)
        if self._joint:
            return self.tower(input_ids=tokens["input_ids"]).pooler_output
        return mean_pooled(self.tower(**tokens)[0], tokens["attention_mask"])

    def save(self, path: Path) -> None:
        save_file({name: each.detach().half().cpu() for name, each in self._tuned.items()}, path)


def fine_tune(
    examples: Sequence[Example],
    texts: Sequence[str],
    bases: Mapping[str, BaseModel],
    layers: int,
    epochs: int,
    bundle: Path,
) -> None:
    """Write the changed layers into `bundle`. An interrupted run resumes from a checkpoint."""
    torch.manual_seed(0)
    rng, device = random.Random(0), best_device()
    texts = [encoder_text(text) for text in texts]
    classes = [[_class_of(each, task) for task in TASKS["image"]] for each in examples]
    sizes = [len(LABELS[task]) for task in TASKS["image"]]
    encoders = {role: _Encoder(role, base, layers).to(device) for role, base in bases.items()}
    scaling = scaling_of(encoders[VISION].tower, bases[VISION].name, bases[VISION].revision)

    def fused(batch: list[int]) -> Tensor:
        pictures = [picture_of(examples[row].image or b"") for row in batch]
        pixels = torch.from_numpy(np.stack([scaling.pixels(each) for each in pictures]))
        inputs = pixels.to(device), [texts[row] for row in batch]
        return torch.cat([encoder(*inputs) for encoder in encoders.values()], dim=1)

    first = nn.Linear(fused([0]).shape[1], _HIDDEN)
    head = nn.Sequential(first, nn.LeakyReLU(), nn.Linear(_HIDDEN, sum(sizes))).to(device)

    def loss_of(batch: list[int]) -> Tensor:
        wanted = torch.tensor([classes[row] for row in batch], device=device).T
        tasks = zip(head(fused(batch)).float().split(sizes, dim=1), wanted, strict=True)
        losses = [nn.functional.cross_entropy(*each, reduction="sum") for each in tasks]
        return torch.stack(losses).sum() / _BATCH

    order = [row for _ in range(epochs) for row in rng.sample(range(len(texts)), len(texts))]
    batches = [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]
    body = [each for one in encoders.values() for each in one.parameters() if each.requires_grad]
    groups = [{"params": body, "lr": 5e-5}, {"params": list(head.parameters()), "lr": 1e-3}]
    checkpoint = checkpoint_for(tuned_file(bundle, VISION), bases, layers, epochs, texts, classes)
    network = nn.ModuleDict({**encoders, "head": head})
    fit(network, [torch.optim.AdamW(groups, fused=True)], batches, loss_of, checkpoint)
    for role, encoder in encoders.items():
        encoder.save(tuned_file(bundle, role))
    checkpoint.unlink()


def _class_of(example: Example, task: str) -> int:
    return LABELS[task].index(example.labels[task]) if task in example.labels else _UNKNOWN
