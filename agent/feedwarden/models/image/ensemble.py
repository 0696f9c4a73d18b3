"""A task's classifier: a weighted sum of its members' logits."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import softmax

from feedwarden.models.image.features import Blocks, Matrix, side_by_side
from feedwarden.models.text.ngrams import tf_idf

Array = NDArray[np.float32]


class MemberConfig(msgspec.Struct, frozen=True):
    name: str
    inputs: list[str]
    weight: float
    """Zero for a member that did not earn its place. Only the ablation runs it."""


class TaskConfig(msgspec.Struct, frozen=True):
    labels: list[str]
    members: list[MemberConfig]
    bias: list[float]
    leanings: list[float]
    """Added to the log-probabilities to choose the label, as tuned for F1. Scores omit them."""


@dataclass(frozen=True)
class Member:
    """Up to three steps, in this order: TF-IDF, dense layers, boosted trees."""

    idf: Array | None = None
    layers: Sequence[tuple[Array, Array]] = ()
    trees: lightgbm.Booster | None = None

    def logits(self, rows: Matrix) -> Array:
        """A column per label."""
        if self.idf is not None:
            rows = tf_idf(rows, self.idf)
        for depth, (weights, bias) in enumerate(self.layers):
            rows = (np.maximum(rows, 0) if depth else rows) @ weights + bias
        if self.trees:
            table = rows if isinstance(rows, np.ndarray) else csr_matrix(rows)
            rows = self.trees.predict(table, raw_score=True, num_threads=1)
        found = np.asarray(rows, np.float32).reshape(rows.shape[0], -1)
        return np.hstack([-found, found]) / 2 if found.shape[1] == 1 else found

    def save(self, stem: Path) -> None:
        tensors = {} if self.idf is None else {"idf": self.idf.astype(np.float16)}
        for depth, (weights, bias) in enumerate(self.layers):
            tensors |= {f"weights{depth}": np.ascontiguousarray(weights), f"bias{depth}": bias}
        if tensors:
            stem.with_suffix(".safetensors").write_bytes(safetensors.numpy.save(tensors))
        if self.trees:
            self.trees.save_model(stem.with_suffix(".txt"))

    @classmethod
    def load(cls, stem: Path) -> "Member":
        dense, trees = stem.with_suffix(".safetensors"), stem.with_suffix(".txt")
        booster = lightgbm.Booster(model_file=trees) if trees.exists() else None
        tensors = safetensors.numpy.load_file(dense) if dense.exists() or not booster else {}
        depths = range(sum(name.startswith("bias") for name in tensors))
        layers = [(tensors[f"weights{depth}"], tensors[f"bias{depth}"]) for depth in depths]
        return cls(tensors["idf"].astype(np.float32) if "idf" in tensors else None, layers, booster)


@dataclass(frozen=True)
class Ensemble:
    config: TaskConfig
    members: Sequence[Member]

    def logits(self, blocks: Blocks) -> Array:
        total = np.array(self.config.bias, np.float32)
        for entry, member in zip(self.config.members, self.members, strict=True):
            if entry.weight:
                total = total + entry.weight * member.logits(side_by_side(blocks, entry.inputs))
        return total

    def probabilities(self, blocks: Blocks) -> Array:
        return np.asarray(softmax(self.logits(blocks).astype(np.float64), axis=1), np.float32)

    def label(self, probabilities: Array) -> str:
        return self.config.labels[int(np.argmax(probabilities * np.exp(self.config.leanings)))]

    def save(self, bundle: Path, task: str) -> None:
        for entry, member in zip(self.config.members, self.members, strict=True):
            member.save(bundle / f"{task}-{entry.name}")

    @classmethod
    def load(cls, bundle: Path, task: str, config: TaskConfig) -> "Ensemble":
        return cls(config, [Member.load(bundle / f"{task}-{each.name}") for each in config.members])
