"""The paper's network over frozen vectors: attention on the knowledge, fusion, and a classifier."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from feedwarden.models.headline.heads import Array
from feedwarden.models.headline.spec import POLARITIES
from feedwarden_training.headlines.corpus import Example, classes, forms_of
from feedwarden_training.headlines.encoder import StoredEncoder
from feedwarden_training.linear import Labels

Inputs = Literal["headline", "knowledge", "both", "both with attention"]
INPUTS: tuple[Inputs, ...] = get_args(Inputs)
WIDTH = 128
BATCH = 64
MAX_EPOCHS = 60
PATIENCE = 4


@dataclass(frozen=True)
class Encoded:
    """Vectors and labels of one split. `knowledge` is unread by the headline-only network."""

    headlines: Array
    knowledge: Array
    labels: Labels


def encoded(encoder: StoredEncoder, rows: Sequence[Example]) -> Encoded:
    knowledge = encoder.encode([row.knowledge for row in rows])
    return Encoded(encoder.encode(forms_of(rows)), knowledge, classes(rows))


class FusionNetwork(nn.Module):
    """The paper gives no layer sizes. Each of its two MLPs is one hidden layer here."""

    def __init__(self, size: int, inputs: Inputs) -> None:
        super().__init__()
        self.inputs = inputs
        fused = {"both": 2 * size, "both with attention": size + WIDTH}.get(inputs, size)
        self.attention = nn.Linear(size, WIDTH)
        self.fusion = nn.Linear(fused, WIDTH)
        self.dropout = nn.Dropout(0.2)
        self.classifier = nn.Linear(WIDTH, len(POLARITIES))

    def forward(self, headlines: Tensor, knowledge: Tensor) -> Tensor:
        if self.inputs == "both with attention":
            knowledge = self.attention(knowledge.sigmoid() * knowledge).relu()
        parts = {"headline": [headlines], "knowledge": [knowledge]}
        fused = torch.cat(parts.get(self.inputs, [headlines, knowledge]), dim=1)
        logits: Tensor = self.classifier(self.dropout(self.fusion(fused).relu()))
        return logits

    @torch.no_grad()
    def logits(self, split: Encoded) -> Tensor:
        logits: Tensor = self.eval()(torch.tensor(split.headlines), torch.tensor(split.knowledge))
        return logits

    def matrices(self) -> dict[str, Array]:
        """The layers as `Heads` holds them."""
        return {
            name: np.vstack([layer.weight.detach().numpy().T, layer.bias.detach().numpy()])
            for name, layer in self.named_children()
            if isinstance(layer, nn.Linear)
        }


def fit_fusion(train: Encoded, valid: Encoded, inputs: Inputs) -> FusionNetwork:
    """AdaMax at its defaults and cross-entropy, as in the paper, stopped on the validation loss."""
    torch.manual_seed(0)
    network = FusionNetwork(train.headlines.shape[1], inputs)
    optimizer = torch.optim.Adamax(network.parameters())
    headlines, knowledge, labels = map(torch.tensor, vars(train).values())
    best, best_loss, best_epoch = network, float("inf"), 0
    for epoch in range(MAX_EPOCHS):
        network.train()
        for rows in torch.randperm(len(labels)).split(BATCH):
            optimizer.zero_grad()
            cross_entropy(network(headlines[rows], knowledge[rows]), labels[rows]).backward()
            optimizer.step()
        loss = cross_entropy(network.logits(valid), torch.tensor(valid.labels)).item()
        if loss < best_loss:
            best, best_loss, best_epoch = copy.deepcopy(network), loss, epoch
        elif epoch - best_epoch >= PATIENCE:
            break
    return best
