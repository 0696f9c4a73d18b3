"""The heads on the frozen encoder, and how their votes become probabilities.

`meaning` reads the headline's vector, in any language. `wording` reads the n-grams and house style
of an English headline. `knowledge` is the paper's network, over the vectors of the headline and
its inferences.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from feedwarden.models.headline.spec import ENGLISH, MAX_CHARS, POLARITIES
from feedwarden.models.headline.wording import is_prose, wording_counts, wording_features
from feedwarden.models.text.normalize import reveal

Array = NDArray[np.float32]
VOTERS = ("meaning", "wording", "knowledge")
WEIGHTS = "heads.safetensors"
MAX_TOKENS = 96


class Blend(msgspec.Struct, frozen=True):
    """Calibration for one set of voters: a weight for each of `VOTERS`, and a bias per class."""

    weights: list[float]
    bias: list[float]


class HeadlineConfig(msgspec.Struct, frozen=True):
    blends: dict[str, Blend]
    """By `blend_name`."""
    political_threshold: float
    polarity_threshold: float
    """The least probability at which the top class becomes the label."""
    unworded_threshold: float
    """The same where `wording` has no vote. The other heads seldom reach the first."""
    calibrated_on: str
    wording_languages: tuple[str, ...] = (ENGLISH,)
    """The languages whose n-grams were learnt."""

    def reads_wording(self, form: str, language: str | None) -> bool:
        return (language or ENGLISH) in self.wording_languages and not is_prose(form)


def blend_name(worded: bool, informed: bool) -> str:
    return "meaning" + "+wording" * worded + "+knowledge" * informed


def headline_form(text: str) -> str:
    """The text that every head reads. It keeps its case."""
    return reveal(text[:MAX_CHARS])


@dataclass(frozen=True)
class Heads:
    """Each matrix but `wording` and `outlets` has its bias as its last row."""

    political: Array
    meaning: Array
    idf: Array
    wording: Array
    """A row per n-gram. A column per class, and then one per news outlet."""
    outlets: Array
    """What resembling each outlet adds to each class."""
    attention: Array
    fusion: Array
    classifier: Array

    @classmethod
    def load(cls, bundle: Path) -> "Heads":
        tensors = load_file(bundle / WEIGHTS)
        wording = np.zeros((len(tensors["idf"]), tensors["wording"].shape[1]), np.float32)
        wording[tensors["idf"] > 0] = tensors["wording"]
        tensors["wording"] = wording
        return cls(
            **{each.name: np.asarray(tensors[each.name], np.float32) for each in fields(cls)}
        )

    def save(self, bundle: Path) -> None:
        """Of `wording`, only the rows of known n-grams are kept."""
        tensors = {
            name: np.ascontiguousarray(array, np.float16 if name in ("idf", "wording") else None)
            for name, array in (vars(self) | {"wording": self.wording[self.idf > 0]}).items()
        }
        (bundle / WEIGHTS).write_bytes(save(tensors))

    def political_scores(self, vectors: Array) -> Array:
        scores: Array = softmax(affine(vectors, self.political), axis=1)[:, 1]
        return scores

    def features(self, forms: Sequence[str]) -> csr_array:
        return wording_features(wording_counts(forms), self.idf)

    def votes(
        self, vectors: Array, worded: Mapping[int, str], knowledge: Mapping[int, Array]
    ) -> Array:
        """Logits by row, voter and class. Rows absent from a mapping get zeros from that voter."""
        votes = np.zeros((len(vectors), len(VOTERS), len(POLARITIES)), np.float32)
        votes[:, 0] = affine(vectors, self.meaning)
        if worded:
            logits = self.features(list(worded.values())) @ self.wording
            direct, resembled = np.hsplit(logits, [len(POLARITIES)])
            by_outlet = np.einsum("ro,oc->rc", softmax(resembled, axis=1), self.outlets)
            votes[list(worded), 1] = direct + by_outlet
        if knowledge:
            inferences = np.stack(list(knowledge.values()))
            attended = affine(expit(inferences) * inferences, self.attention).clip(0)
            fused = affine(np.hstack([vectors[list(knowledge)], attended]), self.fusion).clip(0)
            votes[list(knowledge), 2] = affine(fused, self.classifier)
        return votes


def affine(rows: Array, matrix: Array) -> Array:
    # Unlike BLAS, einsum rounds a row the same way in any batch, and starts no threads.
    result: Array = np.einsum("ri,io->ro", rows, matrix[:-1]) + matrix[-1]
    return result


def blended(votes: Array, blends: Sequence[Blend]) -> NDArray[np.float64]:
    """Calibrated logits, with each row under its own blend."""
    weights = np.reshape([each.weights for each in blends], (-1, len(VOTERS), 1))
    bias = np.reshape([each.bias for each in blends], (-1, len(POLARITIES)))
    logits: NDArray[np.float64] = (votes * weights).sum(axis=1) + bias
    return logits


def centred(polarity: NDArray[np.float64], political: Array, least: float) -> NDArray[np.float64]:
    """What is not political leans neither way: below `least`, left and right give way to center."""
    kept = np.minimum(political / least, 1)[:, None]
    scores: NDArray[np.float64] = kept * polarity + (1 - kept) * np.equal(POLARITIES, "center")
    return scores
