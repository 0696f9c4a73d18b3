"""The first tier: logistic regression on hashed n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from feedwarden.models.text.ngrams import ngram_counts, tf_idf

FILE = "ngrams.safetensors"
_IDF_STEP = 1 / 16


@dataclass(frozen=True)
class NgramTier:
    idf: NDArray[np.float32]
    weights: NDArray[np.float32]
    bias: NDArray[np.float32]

    @classmethod
    def load(cls, bundle: Path) -> "NgramTier":
        stored = load_file(bundle / FILE)
        # Weights are stored as square roots, which spends the bits on the many small ones.
        roots = stored["roots"].astype(np.float32)
        weights = roots * np.abs(roots) * stored["scale"]
        return cls(stored["idf"] * np.float32(_IDF_STEP), weights, stored["bias"])

    def save(self, bundle: Path) -> None:
        scale = np.maximum(np.abs(self.weights).max(axis=0), 1e-9) / 127**2
        roots = np.sign(self.weights) * np.sqrt(np.abs(self.weights) / scale)
        stored = {
            "idf": np.round(self.idf / _IDF_STEP).astype(np.uint8),
            "roots": np.ascontiguousarray(np.round(roots), np.int8),
            "scale": scale.astype(np.float32),
            "bias": self.bias,
        }
        save_file(stored, bundle / FILE)

    def features(self, texts: Sequence[str]) -> csr_array:
        return tf_idf(ngram_counts(texts, bits=len(self.idf).bit_length() - 1), self.idf)

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        logits: NDArray[np.float32] = self.features(texts) @ self.weights + self.bias
        return logits
