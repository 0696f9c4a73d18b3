"""Continue a headline bundle on a user's labels, without the data that it was built from."""

import dataclasses
import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array, hstack

from feedwarden import Moderator
from feedwarden.errors import SetupError
from feedwarden.events.decision import Decision
from feedwarden.models.bundle import digest, read_manifest, write_manifest
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.heads import Array, HeadlineConfig, Heads, blend_name, blended
from feedwarden.models.headline.spec import ENGLISH, POLARITIES
from feedwarden.models.headline.wording import wording_counts, wording_idf
from feedwarden.settings import Settings
from feedwarden_training.headlines.corpus import Example, classes, forms_of
from feedwarden_training.headlines.encoder import StoredEncoder
from feedwarden_training.headlines.opening import with_headlines
from feedwarden_training.headlines.scoring import macro_f1
from feedwarden_training.labelled import labelled_posts
from feedwarden_training.linear import Labels, Weights, balanced, fit_logistic

log = logging.getLogger(__name__)
MIN_ROWS = 50
MIN_LANGUAGE_ROWS = 150
"""With fewer, a language is too thin to learn its n-grams or to count as measured."""
HELD_OUT_SHARE = 0.2
PENALTIES = (10.0, 3.0, 1.0, 0.3)
VECTOR_SCALE = 0.1
"""Keeps the correction to `meaning`, which every language shares, smaller than to `wording`."""


@dataclass(frozen=True)
class _Rows:
    forms: list[str]
    languages: list[str]
    vectors: Array
    labels: Labels

    def at(self, rows: Labels) -> "_Rows":
        forms, languages = (
            [column[row] for row in rows] for column in (self.forms, self.languages)
        )
        return _Rows(forms, languages, self.vectors[rows], self.labels[rows])

    def worded(self, config: HeadlineConfig) -> dict[int, str]:
        pairs = enumerate(zip(self.forms, self.languages, strict=True))
        return {row: form for row, (form, lang) in pairs if config.reads_wording(form, lang)}


def adapt(start: Path, labels: Path, out: Path, settings: Settings) -> dict[str, float]:
    """Write the continued bundle, and return macro-F1 before and after on held-out rows."""
    if out.resolve() == start.resolve():
        raise SetupError("--out must differ from the bundle that training starts from")
    manifest, heads = read_manifest(start, "headline", HeadlineConfig), Heads.load(start)
    examples = _read(labels, settings)
    forms, languages = forms_of(examples), [each.lang for each in examples]
    vectors = StoredEncoder(manifest.bases["encoder"], Hardware.of(settings)).encode(forms)
    rows = _Rows(forms, languages, vectors, classes(examples))
    common = {name for name, count in Counter(languages).items() if count >= MIN_LANGUAGE_ROWS}
    wording_languages = tuple(sorted(common.union(manifest.config.wording_languages)))
    config = replace(manifest.config, wording_languages=wording_languages)

    order = np.random.default_rng(0).permutation(len(forms))
    held, kept = map(rows.at, np.split(order, [int(len(order) * HELD_OUT_SHARE)]))

    def measure(tried: Heads, read: HeadlineConfig) -> float:
        return round(macro_f1(held.labels, _logits(tried, read, held)[0].argmax(axis=1)), 4)

    scores = {each: measure(_corrected(heads, config, kept, each), config) for each in PENALTIES}
    best = max(scores, key=scores.__getitem__)
    quality = {
        "held_out.macro_f1.before": measure(heads, manifest.config),
        "held_out.macro_f1.after": scores[best],
    }
    out.mkdir(parents=True, exist_ok=True)
    _corrected(heads, config, rows, best).save(out)
    continued = replace(
        manifest,
        training_data=[*manifest.training_data, f"{len(forms)} own headlines ({digest(labels)})"],
        languages={"polarity": sorted(common.union(manifest.languages["polarity"]))},
        config=config,
        quality=quality,
    )
    write_manifest(out, continued)
    return quality


def _read(labels: Path, settings: Settings) -> list[Example]:
    """Each distinct headline once, with the language that the pipeline will see in it."""
    labelled = {
        row.post.text: row
        for row in labelled_posts(labels, settings, "headline", "polarity")
        if "polarity" in row.labels and row.post.text.strip()
    }
    if len(labelled) < MIN_ROWS or len({row.labels["polarity"] for row in labelled.values()}) < 2:
        raise SetupError(
            f"{labels} has {len(labelled)} distinct headlines with a `polarity`; "
            f"training needs {MIN_ROWS}, in at least two classes"
        )
    with Moderator(with_headlines(settings, knowledge="off")) as moderator:
        decisions = moderator.assess([row.post for row in labelled.values()])
    return [
        Example(text, row.labels["polarity"], decision.language or ENGLISH)
        for (text, row), decision in zip(labelled.items(), decisions, strict=True)
        if isinstance(decision, Decision)
    ]


def _logits(heads: Heads, config: HeadlineConfig, rows: _Rows) -> tuple[Weights, Array]:
    """The served logits without knowledge, and each row's weights for the voters."""
    worded = rows.worded(config)
    blends = [config.blends[blend_name(row in worded, False)] for row in range(len(rows.forms))]
    logits = blended(heads.votes(rows.vectors, worded, {}), blends)
    return logits, np.array([each.weights for each in blends], np.float32)


def _corrected(heads: Heads, config: HeadlineConfig, rows: _Rows, penalty: float) -> Heads:
    """Both heads are linear, so a penalised correction to their logits adds to their weights."""
    # N-grams that the bundle never met get a column, so that a feed's own words can be learnt.
    idf = np.where(heads.idf > 0, heads.idf, wording_idf(wording_counts(rows.forms)))
    heads = dataclasses.replace(heads, idf=idf)
    offset, trust = _logits(heads, config, rows)
    dense = np.pad(rows.vectors, [(0, 0), (0, 1)], constant_values=1) * VECTOR_SCALE
    sparse = csr_array(heads.features(rows.forms) * trust[:, [1]])
    used = np.unique(sparse.indices)
    features = hstack([csr_array(dense * trust[:, [0]]), sparse[:, used]], format="csr")
    fitted = fit_logistic(features, rows.labels, balanced(rows.labels), penalty, offset)
    meaning, wording = heads.meaning + fitted[: dense.shape[1]] * VECTOR_SCALE, heads.wording.copy()
    wording[used, : len(POLARITIES)] += fitted[dense.shape[1] :]
    return dataclasses.replace(heads, meaning=meaning, wording=wording)
