"""Build the image bundle from the public sets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from torch import nn

from feedwarden.inputs.labels import LABELS
from feedwarden.models.bundle import BaseModel, Manifest, write_manifest
from feedwarden.models.contract import Hardware
from feedwarden.models.image.encoders import Encoders, tuned_file
from feedwarden.models.image.ensemble import Array, Member
from feedwarden.models.image.features import (
    CHARACTERS,
    ENTITIES,
    SYNTAX,
    VISION,
    WORDS,
    Blocks,
)
from feedwarden.settings import Settings
from feedwarden_training.images.corpus import CRISIS, HARMLESS, SET_WEIGHTS, Example
from feedwarden_training.images.extraction import blocks_of, text_vectors, texts_of
from feedwarden_training.images.finetune import Fusion, fine_tune
from feedwarden_training.images.members import (
    Fitter,
    joint_trees,
    linear,
    ngrams,
    perceptron,
    trees,
)
from feedwarden_training.images.stacking import FOLDS, Candidate, Table, f1, stack
from feedwarden_training.images.towers import FrozenTower, TextTower, VisionTower
from feedwarden_training.linear import Labels

TEXT = "text"
TUNING_FOLDS = 8
"""Fine-tuning leaves out one of these, on which the members are then weighed."""
SIGLIP = BaseModel("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
MPNET = BaseModel(
    "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"
)
BASES = {VISION: SIGLIP, TEXT: MPNET}
CANDIDATES = {
    "hate": [
        Candidate("text", [TEXT], partial(linear, penalty=1000)),
        Candidate("vision", [VISION], partial(linear, penalty=1000)),
        Candidate("tabular", [SYNTAX, WORDS], partial(trees, rounds=150)),
        Candidate("characters", [CHARACTERS], partial(ngrams, penalty=0.3)),
        Candidate("fused", [VISION, TEXT], perceptron),
    ],
    "target": [
        Candidate("text", [TEXT], partial(linear, penalty=500)),
        Candidate("vision", [VISION], partial(linear, penalty=500)),
        Candidate("tabular", [SYNTAX, WORDS], partial(trees, rounds=60, num_leaves=6)),
        Candidate("characters", [CHARACTERS], partial(ngrams, penalty=0.3)),
        Candidate("fused", [VISION, TEXT, ENTITIES], partial(linear, penalty=500)),
        Candidate("fused-trees", [VISION, TEXT, ENTITIES], joint_trees),
    ],
}


@dataclass(frozen=True)
class Recipe:
    bases: Mapping[str, BaseModel]
    vision_layers: int = 2
    """To fine-tune, from the top. With none, both encoders stay frozen."""
    text_layers: int = 0
    epochs: int = 2


def bases_with(vision: str | None, text: str | None) -> dict[str, BaseModel]:
    """The shipped encoders, but for those named. A bundle is used from other folders."""
    return BASES | {
        role: BaseModel(str(Path(name).resolve()) if Path(name).is_dir() else name)
        for role, name in ((VISION, vision), (TEXT, text))
        if name
    }


def train_image(
    examples: Sequence[Example], out: Path, recipe: Recipe, settings: Settings
) -> dict[str, float]:
    """Write the bundle, and return its quality on the rows that were held out."""
    examples = sorted(examples, key=lambda each: each.image is None)
    out.mkdir(parents=True, exist_ok=True)
    parts = TUNING_FOLDS if recipe.vision_layers else FOLDS
    folds = np.random.default_rng(0).permutation(len(examples)) % parts
    folds[[each.image is None for each in examples]] = -1
    for role in recipe.bases:
        tuned_file(out, role).unlink(missing_ok=True)
    fusion = None
    if recipe.vision_layers:
        learned = [examples[row] for row in np.flatnonzero(folds > 0)]
        fusion = _fine_tuned(learned, out, recipe, settings)
        folds[folds > 0] = -1
    blocks = blocks_of(examples, recipe.bases, out, settings)
    configs, quality = {}, dict[str, float]()
    for task, candidates in CANDIDATES.items():
        if fusion:
            fused = Candidate("fused", [*fusion.first], _given(fusion.member(task, blocks)))
            candidates = [fused if each.name == fused.name else each for each in candidates]
        table = table_of(task, examples, blocks, folds)
        ensemble, held_out = stack(table, candidates)
        ensemble.save(out, task)
        configs[task] = ensemble.config
        quality |= _quality(table, examples, held_out, ensemble.config.leanings)
    manifest = Manifest(
        model="image",
        bases=dict(recipe.bases),
        training_data=sorted({each.source for each in examples}),
        languages={task: ["en"] for task in configs},
        config=configs,
        quality=quality,
    )
    write_manifest(out, manifest)
    return quality


def _fine_tuned(examples: list[Example], out: Path, recipe: Recipe, settings: Settings) -> Fusion:
    texts, bases = texts_of(examples, settings), recipe.bases
    text: nn.Module
    if recipe.text_layers:
        text = TextTower(bases[TEXT], recipe.text_layers, texts)
    else:
        text = FrozenTower(text_vectors(Encoders(bases, out, Hardware.of(settings)), TEXT, texts))
    vision = VisionTower(bases[VISION], recipe.vision_layers, examples)
    return fine_tune(examples, {VISION: vision, TEXT: text}, recipe.epochs, out)


def _given(member: Member) -> Fitter:
    return lambda *_: member


def table_of(task: str, examples: Sequence[Example], blocks: Blocks, folds: Labels) -> Table:
    rows = np.flatnonzero([task in each.labels for each in examples])
    labels = np.array([LABELS[task].index(examples[row].labels[task]) for row in rows])
    weights = np.array([SET_WEIGHTS.get(examples[row].source, 1.0) for row in rows])
    return Table(task, blocks, rows, labels, weights, folds[rows])


def _quality(
    table: Table, examples: Sequence[Example], held_out: dict[str, Array], leanings: list[float]
) -> dict[str, float]:
    judged = table.folds >= 0
    sources = np.array([examples[row].source for row in table.rows[judged]])
    truth, quality = table.labels[judged], {}
    for name, logits in held_out.items():
        guess = (logits + (leanings if name == "ensemble" else 0)).argmax(axis=1)
        if (crisis := sources == CRISIS).any():
            quality[f"cv.{table.task}.{name}.f1"] = f1(table.task, truth[crisis], guess[crisis])
        if (harmless := sources == HARMLESS).any():
            quality[f"cv.{table.task}.{name}.harmless_called_hate"] = guess[harmless].mean()
    return {name: round(float(value), 4) for name, value in quality.items()}
