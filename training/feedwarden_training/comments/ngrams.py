"""Fit the n-gram tier."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, diags_array, vstack
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from feedwarden.models.comment import sounds
from feedwarden.models.comment.config import OUTPUTS
from feedwarden.models.comment.ngram_tier import BITS, NgramModel, ngram_path
from feedwarden.models.text.ngrams import inverse_frequency, ngram_counts
from feedwarden_training.comments import written
from feedwarden_training.comments.examples import Example, Target
from feedwarden_training.comments.observations import detect_languages

STRENGTH = 2.0
"""Scikit-learn's C."""
MOST_NGRAMS = {"en": 260_000}
MOST_NGRAMS_OTHERWISE = 165_000
"""The commonest are kept, as many as the bundle's size allows."""
OUTPUT_CLASSES = (
    ("sentiment", 0),
    ("sentiment", 1),
    ("sentiment", 2),
    ("offensive", 1),
    ("hate", 1),
)
_MAX_CHARS = 600
_PRESUMED_USES, _LEAST_FREEDOM = 2, 0.3


def fit_ngrams(corpus: list[Example], bundle: Path, seed: int) -> None:
    """A text trains its set's language, and also the language that it will be detected as."""
    # Altered copies teach the encoder to generalise, but only blur the n-grams' counts.
    corpus = [each for each in corpus if each.source == written.SOURCE or not each.derived]
    detected = detect_languages([each.text for each in corpus], bundle)
    for language in sorted({each.lang for each in corpus if each.original}):
        rows = [
            example
            for example, found in zip(corpus, detected, strict=True)
            if language in (example.lang, found)
        ]
        most = MOST_NGRAMS.get(language, MOST_NGRAMS_OTHERWISE)
        _fit_language(rows, language, most, seed).save(ngram_path(bundle, language))


def continue_ngrams(rows: list[Example], path: Path) -> None:
    """Move a language's weights towards new rows, and give their new n-grams weights too."""
    old = NgramModel.load(path) if path.exists() else None
    by_sound = bool(old and old.by_sound)
    counts = _counts_of(rows, by_sound)
    idf, weights = inverse_frequency(counts), np.zeros((2**BITS, OUTPUTS), np.float32)
    bias = np.zeros(OUTPUTS, np.float32)
    if old:
        idf[old.kept], weights[old.kept], bias = old.idf[1:], old.weights[1:], old.bias
    kept = idf > 0
    model = NgramModel(
        kept, np.insert(idf[kept], 0, 0), np.insert(weights[kept], 0, 0, axis=0), bias, by_sound
    )
    features = model.features(counts)
    for output, (task, label) in enumerate(OUTPUT_CLASSES):
        if known := _given(rows, task, label):
            chosen = features[list(known)]
            start = chosen @ model.weights[:, output] + bias[output]
            model.weights[:, output] += _correction(chosen, start, known, label)
    model.save(path)


def _correction(
    features: csr_array, start: NDArray[np.float32], known: dict[int, Target], label: int
) -> NDArray[np.float64]:
    """Logistic regression on top of the logits `start`, which scikit-learn cannot do."""
    used = np.unique(features.indices)
    compact = features[:, used]
    signs = np.array([1 if each.label == label else -1 for each in known.values()])
    costs = STRENGTH * np.array(_balance(known))

    def loss_and_gradient(change: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        margins = signs * (start + compact @ change)
        loss = costs @ np.logaddexp(0, -margins) + change @ change / 2
        return loss, change - compact.T @ (costs * signs * expit(-margins))

    change = np.zeros(features.shape[1])
    change[used] = minimize(loss_and_gradient, change[used], jac=True, method="L-BFGS-B").x
    return change


def _balance(known: dict[int, Target]) -> list[float]:
    """Weights that give each class of a set the same say."""
    return [min(8, 1 / (len(each.prior) * each.prior[each.label])) for each in known.values()]


def _counts_of(examples: list[Example], by_sound: bool) -> csr_array:
    texts = [each.text[:_MAX_CHARS] for each in examples]
    texts = [*map(sounds.with_sounds, texts)] if by_sound else texts
    return vstack([ngram_counts(texts[at : at + 2000], BITS) for at in range(0, len(texts), 2000)])


def _fit_language(rows: list[Example], language: str, most: int, seed: int) -> NgramModel:
    by_sound = language in sounds.LANGUAGES
    counts = _counts_of(rows, by_sound)
    idf = inverse_frequency(counts)
    kept = np.zeros(len(idf), bool)
    candidates = np.flatnonzero(idf)
    kept[candidates[np.argsort(idf[candidates], kind="stable")[:most]]] = True
    weights, bias = np.zeros((kept.sum() + 1, OUTPUTS), np.float32), np.zeros(OUTPUTS, np.float32)
    model = NgramModel(kept, np.insert(idf[kept], 0, 0), weights, bias, by_sound)
    features = model.features(counts)
    for output, (task, label) in enumerate(OUTPUT_CLASSES):
        known = _given(rows, task, label)
        own = (
            each for row, each in known.items() if rows[row].original and rows[row].lang == language
        )
        if any(each.label == label for each in own):
            weights[:, output], bias[output] = _one_against_rest(features, known, label, seed)
        elif task == "hate":
            # With no labels for hate, offence is the nearest thing that n-grams know.
            weights[:, output], bias[output] = weights[:, output - 1], bias[output - 1]
    return model


def _given(rows: list[Example], task: str, label: int) -> dict[int, Target]:
    """By row: the labels that were given rather than implied, in sets that use this class."""
    targets = ((row, example.targets.get(task)) for row, example in enumerate(rows))
    return {row: each for row, each in targets if each and each.weight == 1 and each.prior[label]}


def _one_against_rest(
    features: csr_array, known: dict[int, Target], label: int, seed: int
) -> tuple[NDArray[np.float64], float]:
    """Weights and bias. An n-gram that one class uses far more than the other is held back less."""
    rows, balance = features[list(known)], np.array(_balance(known))
    wanted = np.array([each.label == label for each in known.values()])
    uses = (rows > 0).T @ (balance[:, None] * np.column_stack([wanted, ~wanted])) + _PRESUMED_USES
    within, outside = (uses / uses.sum(0)).T
    freedom = np.abs(np.log(within / outside)) + _LEAST_FREEDOM
    model = LogisticRegression(
        C=STRENGTH, solver="liblinear", dual=True, tol=0.1, random_state=seed
    ).fit(rows @ diags_array(freedom), wanted, balance)
    return freedom * model.coef_[0], model.intercept_[0]
