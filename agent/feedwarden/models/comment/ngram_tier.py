"""The first tier: for each language, logistic regression on hashed n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from scipy.sparse import csr_array

from feedwarden.models.comment.config import OUTPUTS
from feedwarden.models.text.ngrams import ngram_counts, tf_idf

BITS = 21
_IDF_STEP = 1 / 16


@dataclass(frozen=True)
class NgramModel:
    """Only the hashes in `kept` have weights. Row 0 of `idf` and `weights` stands for the rest."""

    kept: NDArray[np.bool_]
    idf: NDArray[np.float32]
    weights: NDArray[np.float32]
    bias: NDArray[np.float32]

    @classmethod
    def load(cls, path: Path) -> "NgramModel":
        stored = load_file(path)
        # Weights are stored as square roots, which spends the bits on the many small ones.
        roots = stored["roots"].astype(np.float32)
        weights = roots * np.abs(roots) * stored["scale"]
        kept = np.unpackbits(stored["kept"]).view(bool)
        return cls(kept, stored["idf"] * np.float32(_IDF_STEP), weights, stored["bias"])

    def save(self, path: Path) -> None:
        scale = np.maximum(np.abs(self.weights).max(axis=0), 1e-9) / 127**2
        roots = np.sign(self.weights) * np.sqrt(np.abs(self.weights) / scale)
        stored = {
            "kept": np.packbits(self.kept),
            "idf": np.round(self.idf / _IDF_STEP).astype(np.uint8),
            "roots": np.ascontiguousarray(np.round(roots), np.int8),
            "scale": scale.astype(np.float32),
            "bias": self.bias,
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(save(stored))

    def features(self, counts: csr_array) -> csr_array:
        parts = (counts.data, self._row_of_hash[counts.indices], counts.indptr)
        return tf_idf(csr_array(parts, shape=(counts.shape[0], len(self.idf))), self.idf)

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        logits: NDArray[np.float32] = self.features(ngram_counts(texts, BITS)) @ self.weights
        return logits + self.bias

    @cached_property
    def _row_of_hash(self) -> NDArray[np.int32]:
        rows: NDArray[np.int32] = self.kept.cumsum(dtype=np.int32) * self.kept
        return rows


def ngram_path(bundle: Path, language: str) -> Path:
    return bundle / "ngrams" / f"{language}.safetensors"


class NgramTier:
    def __init__(self, bundle: Path) -> None:
        paths = sorted(bundle.glob(str(ngram_path(Path(), "*"))))
        self._models = {path.stem: NgramModel.load(path) for path in paths}

    def logits(self, texts: Sequence[str], languages: Sequence[str]) -> NDArray[np.float32]:
        """Zero for a language that has no model."""
        logits = np.zeros((len(texts), OUTPUTS), np.float32)
        for language in self._models.keys() & languages:
            rows = [row for row, each in enumerate(languages) if each == language]
            logits[rows] = self._models[language].logits([texts[row] for row in rows])
        return logits
