"""Train the fusion network together with the encoders' top layers, as the CASE 2023 paper does."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from feedwarden.inputs.labels import LABELS, TASKS
from feedwarden.models.image.encoders import tuned_file
from feedwarden.models.image.ensemble import Array, Member
from feedwarden.models.image.features import Blocks
from feedwarden_training.images.corpus import SET_WEIGHTS, Example
from feedwarden_training.images.members import standardised
from feedwarden_training.images.towers import Tower
from feedwarden_training.loop import best_device, checkpoint_for, fit

_BATCH, _HIDDEN, _SAMPLE = 16, 128, 256
_SIZES = [len(LABELS[task]) for task in TASKS["image"]]
_UNKNOWN = -100
"""The class that PyTorch's cross-entropy passes over."""


@dataclass(frozen=True)
class Fusion:
    """The trained network, for both tasks. Its first layer is split by the encoders' roles."""

    first: Mapping[str, Array]
    first_bias: Array
    last: Mapping[str, tuple[Array, Array]]

    def member(self, task: str, blocks: Blocks) -> Member:
        """It reads the roles' blocks side by side, and of each only the encoder's own summary."""
        parts = [
            np.pad(weights, [(0, blocks[role].shape[1] - len(weights)), (0, 0)])
            for role, weights in self.first.items()
        ]
        return Member(layers=[(np.vstack(parts), self.first_bias), self.last[task]])


def fine_tune(
    examples: Sequence[Example], towers: Mapping[str, nn.Module], epochs: int, bundle: Path
) -> Fusion:
    """Write the towers' changes into `bundle`. An interrupted run resumes from a checkpoint."""
    torch.manual_seed(0)
    rng, device, count = random.Random(0), best_device(), len(examples)
    classes = [[_class_of(each, task) for task in TASKS["image"]] for each in examples]
    weights = torch.tensor([SET_WEIGHTS.get(each.source, 1.0) for each in examples], device=device)

    with torch.no_grad():
        rows = rng.sample(range(count), min(count, _SAMPLE))
        sample = {role: tower(rows).cpu().numpy() for role, tower in towers.items()}
    scaled, undo = standardised(np.hstack(list(sample.values())))
    identity = np.eye(scaled.shape[1], dtype=np.float32)
    matrix, shift = (torch.tensor(each, device=device) for each in undo(identity, identity[0] * 0))
    first, last = nn.Linear(len(matrix), _HIDDEN), nn.Linear(_HIDDEN, sum(_SIZES))
    head = nn.Sequential(nn.Dropout(0.2), first, nn.ReLU(), last).to(device)

    def loss_of(batch: list[int]) -> Tensor:
        vectors = torch.cat([tower(batch).float() for tower in towers.values()], dim=1)
        logits = head(vectors * matrix.diagonal() + shift).float().split(_SIZES, dim=1)
        tasks = zip(logits, torch.tensor([classes[row] for row in batch]).T.to(device), strict=True)
        losses = [nn.functional.cross_entropy(*each, reduction="none") for each in tasks]
        return (torch.stack(losses) * weights[batch]).sum() / _BATCH

    order = [row for _ in range(epochs) for row in rng.sample(range(count), count)]
    batches = [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]
    body = [each for one in towers.values() for each in one.parameters() if each.requires_grad]
    groups = [{"params": body, "lr": 4e-5}, {"params": list(head.parameters()), "lr": 6e-4}]
    run = (epochs, classes, [list(each.shape) for each in body], scaled[0].round(2).tolist())
    checkpoint = checkpoint_for(bundle / "tuned", *run)
    network = nn.ModuleDict({**towers, "head": head})
    fit(network, [torch.optim.AdamW(groups, fused=True)], batches, loss_of, checkpoint)
    for role, tower in towers.items():
        if isinstance(tower, Tower):
            tower.save(tuned_file(bundle, role))
    checkpoint.unlink()

    w1, b1, w2, b2 = (each.detach().cpu().numpy() for each in head.parameters())
    w1, b1 = undo(w1.T, b1)
    by_role = np.split(w1, list(accumulate(each.shape[1] for each in sample.values()))[:-1])
    by_task = zip(np.split(w2.T, _SIZES[:1], axis=1), np.split(b2, _SIZES[:1]), strict=True)
    return Fusion(
        dict(zip(towers, by_role, strict=True)), b1, dict(zip(TASKS["image"], by_task, strict=True))
    )


def _class_of(example: Example, task: str) -> int:
    return LABELS[task].index(example.labels[task]) if task in example.labels else _UNKNOWN
