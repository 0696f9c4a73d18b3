"""Build the headline bundle: learn from the English sets, where labels vary, and carry over."""

import logging
from pathlib import Path

import numpy as np
from scipy.special import softmax

from feedwarden.models.bundle import BaseModel, Manifest, write_manifest
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.heads import (
    Array,
    HeadlineConfig,
    Heads,
    blend_name,
    blended,
    headline_form,
)
from feedwarden.models.headline.spec import ENGLISH
from feedwarden.models.headline.wording import (
    is_prose,
)
from feedwarden.settings import Settings
from feedwarden_training.headlines import corpus
from feedwarden_training.headlines.comet import knowledge_of
from feedwarden_training.headlines.corpus import Example, classes, forms_of, read_set
from feedwarden_training.headlines.encoder import StoredEncoder
from feedwarden_training.headlines.fitting import fit_across_languages, fit_blend
from feedwarden_training.headlines.fusion import encoded, fit_fusion
from feedwarden_training.headlines.opening import open_comet
from feedwarden_training.headlines.scoring import accuracy, macro_f1
from feedwarden_training.headlines.wording import fit_wording
from feedwarden_training.linear import balanced

log = logging.getLogger(__name__)
BASE = BaseModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
SET_WEIGHTS = {corpus.MEDIABIAS: 1.0, corpus.ALLSIDES: 0.3, corpus.GOODNEWS: 1.0}
"""Nine outlets wrote most of `allsides_media`, so its rows say less about the others."""
MEANING_PENALTY, MEANING_TIE = 1000.0, 100000.0
POLITICAL_PENALTY, POLITICAL_TIE = 300.0, 1000.0
POLITICAL_THRESHOLD = 0.5
UNWORDED_THRESHOLD = 0.5
"""The top class must be likelier than the other two together."""
COVERAGE = 0.27
"""The share of validation headlines that get a label, which sets the threshold."""


def train_headline(data: Path, out: Path, base: BaseModel, settings: Settings) -> None:
    encoder = StoredEncoder(base, Hardware.of(settings))
    sets = corpus.english_training(data)
    rows = [row for each in sets.values() for row in each]
    forms, labels = forms_of(rows), classes(rows)
    weights = balanced(labels, np.array([SET_WEIGHTS[name] for name in sets for _ in sets[name]]))
    valid = read_set(data, corpus.MEDIABIAS, "valid")

    parallel = [row for row in read_set(data, corpus.TOPICS, "train") if row.lang != ENGLISH]
    originals = [headline_form(row.text_en) for row in parallel]
    drift = encoder.encode(forms_of(parallel)) - encoder.encode(originals)
    meaning = fit_across_languages(
        encoder.encode(forms), labels, weights, MEANING_PENALTY, drift, MEANING_TIE
    )
    log.info("fitting the wording head on %d headlines", len(rows))
    wording = fit_wording(sets)
    log.info("fitting the knowledge head")
    informed = [row for row in rows if row.knowledge]
    network = fit_fusion(encoded(encoder, informed), encoded(encoder, valid), "both with attention")
    political = _fit_political(data, encoder, sets[corpus.MEDIABIAS], drift)
    out.mkdir(parents=True, exist_ok=True)
    Heads(political, meaning, **wording, **network.matrices()).save(out)

    inferences = knowledge_of(open_comet(settings), [row.text for row in valid])
    config, quality = _calibrate(Heads.load(out), encoder, valid, encoder.encode(inferences))
    manifest = Manifest(
        model="headline",
        bases={"encoder": base},
        training_data=[
            *(f"{name}: {len(each)} headlines" for name, each in sets.items()),
            f"{corpus.TOPICS}: topics, and translations to tie the languages",
            f"{corpus.MULTILINGUAL} and invented headlines: model-labelled as political or not",
        ],
        languages={"polarity": list(corpus.LANGUAGES)},
        config=config,
        quality=quality,
    )
    write_manifest(out, manifest)


def _fit_political(data: Path, encoder: StoredEncoder, news: list[Example], drift: Array) -> Array:
    """The unlabelled AllSides headlines are mostly political, and count as weak examples."""
    groups = [
        (read_set(data, corpus.TOPICS, "train"), 0.3),
        (corpus.topic_headlines(data, "train"), 3.0),
        (corpus.written_headlines(), 5.0),
        ([Example(row.text, corpus.POLITICAL) for row in news], 0.1),
    ]
    rows = [row for group, _ in groups for row in group]
    labels = np.array([row.label == corpus.POLITICAL for row in rows], np.intp)
    weights = balanced(labels, np.array([weight for group, weight in groups for _ in group]))
    vectors = encoder.encode(forms_of(rows))
    return fit_across_languages(vectors, labels, weights, POLITICAL_PENALTY, drift, POLITICAL_TIE)


def _calibrate(
    heads: Heads, encoder: StoredEncoder, rows: list[Example], knowledge: Array
) -> tuple[HeadlineConfig, dict[str, float]]:
    """`knowledge` comes from the COMET that will serve, so the blends trust it as far as is due."""
    forms, labels = forms_of(rows), classes(rows)
    vectors = encoder.encode(forms)
    votes = heads.votes(vectors, dict(enumerate(forms)), dict(enumerate(knowledge)))
    blends, quality = {}, {}
    for worded in (False, True):
        for informed in (False, True):
            name = blend_name(worded, informed)
            heard = votes * np.array([True, worded, informed])[:, None]
            blends[name] = fit_blend(heard, labels)
            guesses = blended(heard, [blends[name]]).argmax(axis=1)
            quality[f"valid.macro_f1.{name}"] = macro_f1(labels, guesses)

    served = [blends[blend_name(not is_prose(form), False)] for form in forms]
    scores = softmax(blended(votes, served), axis=1)
    confidence = scores.max(axis=1) * (heads.political_scores(vectors) >= POLITICAL_THRESHOLD)
    threshold = int(np.quantile(confidence, 1 - COVERAGE) * 1000) / 1000
    sure = confidence >= threshold
    quality["valid.labelled"] = float(sure.mean())
    quality["valid.accuracy_where_labelled"] = accuracy(labels[sure], scores.argmax(axis=1)[sure])
    calibrated_on = f"{corpus.MEDIABIAS} valid, with each class weighted to a third"
    config = HeadlineConfig(
        blends, POLITICAL_THRESHOLD, threshold, UNWORDED_THRESHOLD, calibrated_on
    )
    return config, {name: round(value, 4) for name, value in quality.items()}
