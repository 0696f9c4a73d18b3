"""Bilingual masked-language pretraining, continued from a model or from scratch."""

import logging
import random
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import msgspec
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from torch import Tensor
from transformers import (
    AutoModelForMaskedLM,
    AutoTokenizer,
    BertConfig,
    DataCollatorForLanguageModeling,
    PreTrainedTokenizerFast,
)

from feedwarden.models.text.normalize import normalize
from feedwarden_training.loop import best_device, checkpoint_for, fit, length_batches

log = logging.getLogger(__name__)
MAX_TOKENS = 128
BATCH_TOKENS = 2048
HELD_OUT_SHARE = 0.05
_UNMASKED = -100
_SPECIAL = {name + "_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}


class Pretraining(msgspec.Struct, frozen=True):
    base: str | None
    """None starts from scratch, with a vocabulary learnt from the texts and the shape below."""
    epochs: int = 1
    layers: int = 12
    width: int = 768
    vocabulary: int = 40_000
    seed: int = 13


def pretrain(corpora: Sequence[list[str]], options: Pretraining, out: Path) -> tuple[float, float]:
    """Write a Hugging Face model folder. Gives the held-out masked loss before and after.

    Smaller corpora are repeated up to the size of the largest, so that no language is drowned.
    """
    rng = random.Random(options.seed)
    torch.manual_seed(options.seed)
    held_out, parts = [], []
    for corpus in corpora:
        texts = sorted({normalize(text) for text in corpus} - {""})
        rng.shuffle(texts)
        cut = max(1, round(HELD_OUT_SHARE * len(texts)))
        held_out += texts[:cut]
        parts.append(texts[cut:])
    training = [text for part in parts for text in islice(cycle(part), max(map(len, parts)))]
    tokenizer, model = _continued(options.base) if options.base else _untrained(training, options)
    loss_of = _MaskedLoss(tokenizer, model.to(best_device()))

    def batched(texts: list[str], epochs: int) -> list[list[list[int]]]:
        ids = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        lengths = [len(each) for each in ids]
        batches = (
            each for _ in range(epochs) for each in length_batches(lengths, BATCH_TOKENS, rng)
        )
        return [[ids[row] for row in batch] for batch in batches]

    checks, batches = batched(held_out, 1), batched(training, options.epochs)

    def held_out_loss() -> float:
        torch.manual_seed(options.seed)
        model.eval()
        with torch.no_grad():
            return float(torch.stack([loss_of(batch) for batch in checks]).mean())

    before = held_out_loss()
    out.mkdir(parents=True, exist_ok=True)
    checkpoint = checkpoint_for(out / "model", options, batches)
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-5 if options.base else 5e-4, fused=True)
    fit(model, [optimizer], batches, loss_of, checkpoint)
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)
    checkpoint.unlink()
    return before, held_out_loss()


class _MaskedLoss:
    """Scores the vocabulary only at masked tokens, which saves most of a large one's cost."""

    def __init__(self, tokenizer: Any, model: Any) -> None:
        self._collate = DataCollatorForLanguageModeling(tokenizer)
        self._model = model

    def __call__(self, batch: list[list[int]]) -> Tensor:
        inputs = self._collate([{"input_ids": ids} for ids in batch]).to(self._model.device)
        labels = inputs.pop("labels")
        masked = labels != _UNMASKED
        decoder = self._model.get_output_embeddings()
        with decoder.register_forward_pre_hook(lambda _, states: (states[0][masked],)):
            logits = self._model(**inputs).logits
        total = torch.nn.functional.cross_entropy(logits.float(), labels[masked], reduction="sum")
        loss: Tensor = total / masked.sum().clamp(min=1)
        return loss


def _continued(base: str) -> tuple[Any, Any]:
    model = AutoModelForMaskedLM.from_pretrained(
        base, dtype=torch.float32, attn_implementation="eager"
    )
    return AutoTokenizer.from_pretrained(base), model


def _untrained(texts: list[str], options: Pretraining) -> tuple[Any, Any]:
    pieces = Tokenizer(models.BPE(unk_token=_SPECIAL["unk_token"]))
    pieces.pre_tokenizer = pre_tokenizers.Metaspace()
    special = list(_SPECIAL.values())
    trainer = trainers.BpeTrainer(
        vocab_size=options.vocabulary, special_tokens=special, show_progress=False
    )
    pieces.train_from_iterator(texts, trainer)
    ends = [(token, pieces.token_to_id(token)) for token in ("[CLS]", "[SEP]")]
    pieces.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=ends)
    config = BertConfig(
        vocab_size=pieces.get_vocab_size(),
        hidden_size=options.width,
        intermediate_size=4 * options.width,
        num_hidden_layers=options.layers,
        num_attention_heads=options.width // 64,
    )
    model = AutoModelForMaskedLM.from_config(config, attn_implementation="eager")
    return PreTrainedTokenizerFast(tokenizer_object=pieces, **_SPECIAL), model
