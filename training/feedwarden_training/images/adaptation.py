"""Continue an image bundle on a user's labels, without the data that it was built from."""

import asyncio
import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from feedwarden.errors import BadPost, SetupError
from feedwarden.inputs.posts import LabelledPost
from feedwarden.models.bundle import write_manifest
from feedwarden.models.image.decoding import decode
from feedwarden.models.image.ensemble import Ensemble, MemberConfig
from feedwarden.models.image.features import CHARACTERS, VISION, side_by_side
from feedwarden.models.image.model import read_bundle
from feedwarden.pipelines.fetch import ImageFetcher
from feedwarden.settings import Settings
from feedwarden_training.images.corpus import Example
from feedwarden_training.images.extraction import blocks_of
from feedwarden_training.images.members import linear, ngrams
from feedwarden_training.images.recipe import TEXT, table_of
from feedwarden_training.images.stacking import FOLDS, Table, f1
from feedwarden_training.labelled import labelled_posts
from feedwarden_training.linear import Labels

log = logging.getLogger(__name__)
MIN_ROWS = 50
_CORRECTIONS = (
    ("fused", [VISION, TEXT], linear, 2000.0),
    ("characters", [CHARACTERS], ngrams, 1.0),
)
"""Name, inputs, fitter, and the penalty that keeps the correction small."""


def read_examples(labels: Path, settings: Settings) -> list[Example]:
    """An image that cannot be had or read is reported and left out."""
    rows = labelled_posts(labels, settings, "image", "hate")
    return asyncio.run(_fetched(rows, settings))


async def _fetched(rows: Sequence[LabelledPost], settings: Settings) -> list[Example]:
    fetcher, examples = ImageFetcher(settings.fetch), {}
    for row in rows:
        try:
            image, caption = await fetcher.read(row.post.image or ""), row.post.text.strip()
            decode(image, settings.images.frames)
        except BadPost as fault:
            log.warning("left out image %s: %s", row.post.id, fault.detail)
            continue
        # Only hate has a target. A repost counts once, or it would be on both sides of the test.
        labels = {"hate": "hate"} | row.labels
        examples[image, caption] = Example("own", image, labels, caption=caption)
    await fetcher.close()
    return list(examples.values())


def adapt(
    start: Path, examples: Sequence[Example], out: Path, settings: Settings
) -> dict[str, float]:
    """Write the continued bundle, and return each task's F1 before and after, cross-validated."""
    if out.resolve() == start.resolve():
        raise SetupError("--out must differ from the bundle that training starts from")
    manifest, ensembles = read_bundle(start)
    tasks = [task for task in ensembles if _is_learnable(task, examples)]
    if not tasks:
        raise SetupError(
            f"training needs {MIN_ROWS} distinct images with a `hate` or with a `target`, "
            f"in at least two classes; there are {len(examples)} images in all"
        )
    blocks = blocks_of(examples, manifest.bases, start, settings)
    folds = np.random.default_rng(0).permutation(len(examples)) % FOLDS
    shutil.copytree(start, out, dirs_exist_ok=True)
    quality = {}
    for task in tasks:
        table, before = table_of(task, examples, blocks, folds), ensembles[task]
        guess = _guesses(before, table)
        quality[f"own.{task}.f1.before"] = round(f1(task, table.labels, guess), 4)
        for fold in range(FOLDS):
            judged = table.folds == fold
            guess[judged] = _guesses(_corrected(before, table, ~judged), table)[judged]
        quality[f"own.{task}.f1.after"] = round(f1(task, table.labels, guess), 4)
        ensembles[task] = _corrected(before, table, table.folds >= 0)
        ensembles[task].save(out, task)
    continued = replace(
        manifest,
        training_data=[*manifest.training_data, f"{len(examples)} own images"],
        config={task: ensemble.config for task, ensemble in ensembles.items()},
        quality=quality,
    )
    write_manifest(out, continued)
    return quality


def _is_learnable(task: str, examples: Sequence[Example]) -> bool:
    counts = Counter(each.labels[task] for each in examples if task in each.labels)
    return counts.total() >= MIN_ROWS and len(counts) > 1


def _guesses(ensemble: Ensemble, table: Table) -> Labels:
    return np.asarray(ensemble.logits(table.blocks)[table.rows].argmax(axis=1))


def _corrected(ensemble: Ensemble, table: Table, used: NDArray[np.bool_]) -> Ensemble:
    """With more members, each fitted to what the ones before it get wrong."""
    rows = table.rows[used]
    for name, inputs, fitter, penalty in _CORRECTIONS:
        features = side_by_side(table.blocks, inputs)[rows]
        offset = ensemble.logits(table.blocks)[rows]
        member = fitter(features, table.labels[used], table.weights[used], penalty, offset)
        entry = MemberConfig(f"own{len(ensemble.members)}-{name}", inputs, 1.0)
        config = replace(ensemble.config, members=[*ensemble.config.members, entry])
        ensemble = Ensemble(config, [*ensemble.members, member])
    return ensemble
