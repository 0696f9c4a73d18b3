"""Distil COMET into a model that writes all nine relations in one short pass."""

import random
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer

from feedwarden.models.bundle import BaseModel
from feedwarden.models.headline.relations import join_tails, tidy_tail
from feedwarden.models.headline.student import save_student, untrained_student
from feedwarden_training.loop import best_device, fit, length_batches, mixed_precision

MAX_TOKENS = 64
BATCH_TOKENS = 1100
LEARNING_RATE = 2e-3
_IGNORED = -100


def distil(
    tails: dict[str, list[str]], base: BaseModel, epochs: int, weights: Path, checkpoint: Path
) -> None:
    """Train on the teacher's tails by headline, and write the student to `weights`."""
    device = best_device()
    tokenizer = AutoTokenizer.from_pretrained(base.name, revision=base.revision)
    student = untrained_student(base).to(device)
    sources, targets = (
        tokenizer(texts, truncation=True, max_length=MAX_TOKENS).input_ids
        for texts in (list(tails), [join_tails([*map(tidy_tail, row)]) for row in tails.values()])
    )

    # The output head is most of the decoder's work, and the tails use few of its tokens.
    counts = Counter(token for target in targets for token in target)
    counts.pop(tokenizer.unk_token_id, None)
    vocabulary = torch.tensor(sorted(token for token in counts if counts[token] > 1), device=device)
    head = student.lm_head.weight[vocabulary]
    position = torch.full((student.lm_head.out_features,), _IGNORED, device=device)
    position[vocabulary] = torch.arange(len(vocabulary), device=device)

    def padded(rows: list[list[int]], batch: list[int]) -> Tensor:
        return pad_sequence([torch.tensor(rows[row]) for row in batch], batch_first=True).to(device)

    rng = random.Random(0)
    states: dict[int, Tensor] = {}
    with torch.no_grad(), mixed_precision(device):
        for batch in length_batches([*map(len, sources)], BATCH_TOKENS, rng):
            ids = padded(sources, batch)
            encoded = student.encoder(input_ids=ids, attention_mask=ids != 0)[0].bfloat16()
            for row, state in zip(batch, encoded, strict=True):
                states[row] = state[: len(sources[row])]

    def loss_of(batch: list[int]) -> Tensor:
        target = padded(targets, batch)
        memory = pad_sequence([states[row] for row in batch], batch_first=True).float()
        decoded = student.decoder(
            input_ids=student.prepare_decoder_input_ids_from_labels(target),
            encoder_hidden_states=memory,
            encoder_attention_mask=padded(sources, batch) != 0,
            use_cache=False,
        )[0]
        return cross_entropy(linear(decoded, head).flatten(0, 1), position[target].flatten())

    # A few epochs do not overfit, and dropout is slow on a CPU.
    for layer in student.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = 0.0
        elif isinstance(getattr(layer, "dropout", None), float):
            layer.dropout = 0.0
    lengths = [*map(len, targets)]
    batches = [each for _ in range(epochs) for each in length_batches(lengths, BATCH_TOKENS, rng)]
    trained = [each for each in student.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(trained, LEARNING_RATE, weight_decay=0, fused=True)
    fit(student, [optimizer], batches, loss_of, checkpoint)
    save_student(student, vocabulary, weights)
