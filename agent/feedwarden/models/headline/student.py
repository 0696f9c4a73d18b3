"""The distilled COMET in PyTorch, which only training, the one-time export and the peer import.

It is a T5 model with its encoder untouched and its decoder cut to two layers, which are all that
is trained and shipped.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM, PreTrainedModel

from feedwarden.models.bundle import BaseModel


def untrained_student(base: BaseModel) -> PreTrainedModel:
    """Keep the first and last decoder layers, which face the embeddings and the output head."""
    model = AutoModelForSeq2SeqLM.from_pretrained(
        base.name, revision=base.revision, dtype=torch.float32
    )
    model.decoder.block = nn.ModuleList([model.decoder.block[0], model.decoder.block[-1]])
    for layer in model.decoder.block[1].modules():
        if hasattr(layer, "layer_idx"):
            layer.layer_idx = 1
    model.config.num_decoder_layers = model.decoder.config.num_layers = 2
    model.requires_grad_(False)
    model.decoder.block.requires_grad_(True)
    model.decoder.final_layer_norm.requires_grad_(True)
    return model


def save_student(model: PreTrainedModel, vocabulary: Tensor, path: Path) -> None:
    """`vocabulary` holds the ids of the tokens that it was trained to choose among."""
    trained = {
        name: each.detach().cpu().half()
        for name, each in model.named_parameters()
        if each.requires_grad
    }
    path.write_bytes(save({**trained, "vocabulary": vocabulary.cpu()}))


def load_student(base: BaseModel, path: Path) -> PreTrainedModel:
    """An ordinary sequence-to-sequence model, for `generate` or for export."""
    model, tensors = untrained_student(base), load_file(path)
    vocabulary = tensors.pop("vocabulary")
    model.load_state_dict(tensors, strict=False)
    # Training never saw the other tokens. With the mean logit, none of them can be the top one.
    known = model.lm_head.weight[vocabulary]
    head = known.mean(0).repeat(model.lm_head.out_features, 1)
    head[vocabulary] = known
    model.lm_head.weight = nn.Parameter(head, requires_grad=False)
    return model.eval()
