"""Fine-tune a Hugging Face encoder for sentiment, offence and hate at once."""

import math
import random
from collections import Counter
from pathlib import Path

import msgspec
import torch
from torch import Tensor, nn
from transformers import AutoTokenizer

from feedwarden.models.comment.config import TASKS
from feedwarden.models.comment.network import CommentNetwork
from feedwarden_training.comments.examples import Example
from feedwarden_training.loop import best_device, checkpoint_for, fit, length_batches

BATCH_TOKENS = 1536
TYPICAL_BATCH_ROWS = 48
TRAINING_TOKENS = 80
EARLY_WEIGHT = 0.25
SMALL_SET = 8600
"""Sets up to this size are seen twice an epoch, so that the large ones do not drown them."""


class FineTuning(msgspec.Struct, frozen=True):
    base: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    revision: str | None = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    epochs: int = 1
    learning_rate: float = 1.2e-4
    seed: int = 13


def fine_tune(
    corpus: list[Example], options: FineTuning, weights: Path, start: Path | None = None
) -> None:
    """Train, from the changes in `start` if given, and write all changes to `weights`.

    An interrupted run resumes from a hidden checkpoint beside `weights`.
    """
    rng = random.Random(options.seed)
    torch.manual_seed(options.seed)
    device = best_device()
    network = CommentNetwork(options.base, options.revision)
    if start:
        network.load_changes(start)
    network.to(device)
    _disable_dropout(network)
    tokenizer = AutoTokenizer.from_pretrained(options.base, revision=options.revision)
    rows = _balanced(corpus)
    ids = tokenizer([row.text for row in rows], truncation=True, max_length=TRAINING_TOKENS)[
        "input_ids"
    ]
    lengths = [len(each) for each in ids]
    batches = [
        batch for _ in range(options.epochs) for batch in length_batches(lengths, BATCH_TOKENS, rng)
    ]

    def loss_of(batch: list[int]) -> Tensor:
        padded = tokenizer.pad({"input_ids": [ids[row] for row in batch]}, return_tensors="pt")
        early, final = network(padded["input_ids"].to(device), padded["attention_mask"].to(device))
        examples = [rows[row] for row in batch]
        early_loss = _loss(early.float(), examples) + _imitation(early.float(), final.float())
        return _loss(final.float(), examples) + EARLY_WEIGHT * early_loss

    added = (network.head, network.token_projection, network.head_early)
    fresh = [each for module in added for each in module.parameters()]
    body = [each for each in network.encoder.parameters() if each.requires_grad]
    groups = [{"params": body, "lr": options.learning_rate}, {"params": fresh, "lr": 1e-3}]
    optimizers = [
        torch.optim.AdamW(groups, weight_decay=0.0, betas=(0.9, 0.99), fused=True),
        torch.optim.SparseAdam(network.token_offsets.parameters(), lr=3e-3),
    ]
    checkpoint = checkpoint_for(weights, options, ids, [row.targets for row in rows])
    fit(network, optimizers, batches, loss_of, checkpoint)
    network.save_changes(weights, CommentNetwork(options.base, options.revision))
    checkpoint.unlink()


def _disable_dropout(network: CommentNetwork) -> None:
    """Dropout is costly on a CPU, and a run of a few epochs overfits little."""
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0


def _balanced(corpus: list[Example]) -> list[Example]:
    sizes = Counter(example.source for example in corpus)
    return corpus + [each for each in corpus if each.original and sizes[each.source] <= SMALL_SET]


def _by_task(logits: Tensor) -> list[Tensor]:
    zero = torch.zeros_like(logits[:, :1])
    return [logits[:, :3], *(torch.cat([zero, logits[:, at, None]], 1) for at in (3, 4))]


def _imitation(early: Tensor, final: Tensor) -> Tensor:
    """The early head learns the final head's answers, also where a row has no label."""
    losses = [
        nn.functional.cross_entropy(student, teacher.softmax(1), reduction="sum")
        for student, teacher in zip(_by_task(early), _by_task(final.detach()), strict=True)
    ]
    return torch.stack(losses).sum() / TYPICAL_BATCH_ROWS


def _loss(logits: Tensor, rows: list[Example]) -> Tensor:
    total = logits.sum() * 0
    for task, task_logits in zip(TASKS, _by_task(logits), strict=True):
        known = {at: row.targets[task] for at, row in enumerate(rows) if task in row.targets}
        if not known:
            continue
        targets = known.values()
        # A class that a set never uses gets a prior near zero, which masks it.
        priors = [[math.log(max(share, 1e-6)) for share in each.prior] for each in targets]
        losses = nn.functional.cross_entropy(
            task_logits[list(known)] + logits.new_tensor(priors),
            torch.tensor([each.label for each in targets], device=logits.device),
            reduction="none",
        )
        total = total + losses @ logits.new_tensor([each.weight for each in targets])
    return total / TYPICAL_BATCH_ROWS
