"""The first tier: for each language, logistic regression on hashed n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from scipy.sparse import csr_array

from feedwarden.models.comment.config import OUTPUTS
from feedwarden.models.comment.sounds import with_sounds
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
    by_sound: bool = False
    """Whether it reads a text `with_sounds`."""

    @classmethod
    def load(cls, path: Path) -> "NgramModel":
        stored = load_file(path)
        # Weights are stored as square roots, which spends the bits on the many small ones.
        roots = stored["roots"].astype(np.float32)
        weights = roots * np.abs(roots) * stored["scale"]
        kept = np.unpackbits(stored["kept"]).view(bool)
        idf = stored["idf"] * np.float32(_IDF_STEP)
        return cls(kept, idf, weights, stored["bias"], bool(stored.get("by_sound")))

    def save(self, path: Path) -> None:
        scale = np.maximum(np.abs(self.weights).max(axis=0), 1e-9) / 127**2
        roots = np.sign(self.weights) * np.sqrt(np.abs(self.weights) / scale)
        stored = {
            "kept": np.packbits(self.kept),
            "idf": np.round(self.idf / _IDF_STEP).astype(np.uint8),
            "roots": np.ascontiguousarray(np.round(roots), np.int8),
            "scale": scale.astype(np.float32),
            "bias": self.bias,
            "by_sound": np.array(self.by_sound),
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(save(stored))

    def features(self, counts: csr_array) -> csr_array:
        row_of_hash = self.kept.cumsum(dtype=np.int32) * self.kept
        return _features(counts, row_of_hash[counts.indices], self.idf)


def _features(counts: csr_array, rows: NDArray[np.int32], idf: NDArray[np.float32]) -> csr_array:
    parts = (counts.data, rows, counts.indptr)
    return tf_idf(csr_array(parts, shape=(counts.shape[0], len(idf))), idf)


def ngram_path(bundle: Path, language: str) -> Path:
    return bundle / "ngrams" / f"{language}.safetensors"


class NgramTier:
    """The languages' models end to end in one table, so that a mixed batch is one product."""

    def __init__(self, bundle: Path) -> None:
        paths = sorted(bundle.glob(str(ngram_path(Path(), "*"))))
        zeros = np.zeros((1, OUTPUTS), np.float32)
        blank = NgramModel(np.zeros(2**BITS, bool), zeros[:, 0], zeros, zeros[0])
        models = [blank, *map(NgramModel.load, paths)]
        self._places = {path.stem: at for at, path in enumerate(paths, 1)}
        self._by_sound = [each.by_sound for each in models]
        self._rows = np.zeros((len(models), 2**BITS), np.int32)
        first = 0
        for rows, model in zip(self._rows, models, strict=True):
            rows[np.flatnonzero(model.kept)] = np.arange(first + 1, first + len(model.idf))
            first += len(model.idf)
        self._idf = np.concatenate([each.idf for each in models])
        self._weights = np.concatenate([each.weights for each in models])
        self._biases = np.stack([each.bias for each in models])

    def logits(self, texts: Sequence[str], languages: Sequence[str]) -> NDArray[np.float32]:
        """Zero for a language that has no model."""
        places = np.array([self._places.get(each, 0) for each in languages], np.intp)
        pairs = zip(texts, places, strict=True)
        forms = [with_sounds(text) if self._by_sound[at] else text for text, at in pairs]
        counts = ngram_counts(forms, BITS)
        rows = self._rows[places.repeat(np.diff(counts.indptr)), counts.indices]
        logits: NDArray[np.float32] = _features(counts, rows, self._idf) @ self._weights
        return logits + self._biases[places]
