"""Build a comment bundle from a data folder."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from feedwarden.errors import SetupError
from feedwarden.models.bundle import BaseModel, Manifest, read_manifest, write_manifest
from feedwarden.models.comment.config import OTHER, TASKS, CommentConfig
from feedwarden_training.comments.corpus import second_round, training_corpus
from feedwarden_training.comments.evaluation import SetScore
from feedwarden_training.comments.finetune import FineTuning, fine_tune
from feedwarden_training.comments.ngrams import fit_ngrams
from feedwarden_training.comments.observations import observe, validation_sets
from feedwarden_training.comments.routing import fit_routes
from feedwarden_training.comments.translated import translated_sets
from feedwarden_training.datasets import Row

log = logging.getLogger(__name__)
ENCODER = "multilingual"
VALID_ROWS_PER_SET = 2500


def train_bundle(data: Path, bundle: Path, options: FineTuning) -> None:
    """`bundle` must already hold the language detector."""
    corpus = training_corpus(data, options.seed)
    log.info("fitting n-grams on %d texts", len(corpus))
    fit_ngrams(corpus, bundle, options.seed)
    weights = bundle / f"{ENCODER}.safetensors"
    if translated := translated_sets(data, "train", options.seed):
        first_round = bundle / ".first-round"
        if not first_round.exists():
            fine_tune(corpus, options, first_round)
        gentler = replace(options, learning_rate=options.learning_rate * 0.75)
        mixed = second_round(data, translated, corpus, options.seed)
        fine_tune(mixed, gentler, weights, first_round)
        first_round.unlink()
    else:
        fine_tune(corpus, options, weights)
    sets = validation_sets(data, VALID_ROWS_PER_SET, options.seed)
    calibrate(sets, bundle, {ENCODER: BaseModel(options.base, options.revision)}, {})


def add_specialist(data: Path, bundle: Path, options: FineTuning, languages: set[str]) -> None:
    """Fine-tune another encoder for `languages`. It gets those where validation prefers it."""
    manifest = read_manifest(bundle, "comment", CommentConfig)
    corpus = [each for each in training_corpus(data, options.seed) if each.lang in languages]
    if not corpus:
        raise SetupError(f"{data} has no comments in {', '.join(sorted(languages))}")
    key = manifest.config.unused_key("specialist")
    fine_tune(corpus, options, bundle / f"{key}.safetensors")
    routes = manifest.config.routes
    spoken = {name: {at for at in routes if routes[at].encoder == name} for name in manifest.bases}
    del spoken[routes[OTHER].encoder]
    bases = manifest.bases | {key: BaseModel(options.base, options.revision)}
    sets = validation_sets(data, VALID_ROWS_PER_SET, options.seed)
    calibrate(sets, bundle, bases, spoken | {key: languages})


def calibrate(
    sets: Mapping[str, Sequence[Row]],
    bundle: Path,
    bases: dict[str, BaseModel],
    limited_to: Mapping[str, set[str]],
) -> None:
    """Write the manifest. An encoder that is best for no language is removed from the bundle."""
    log.info("calibrating on %d texts", sum(map(len, sets.values())))
    languages: dict[str, set[str]] = {task: set() for task in TASKS}
    for rows in sets.values():
        languages[rows[0].task].add(rows[0].lang.split("-")[0])
    observed = {
        key: observe(sets, bundle, key, base, limited_to.get(key)) for key, base in bases.items()
    }
    routes = fit_routes(observed, set().union(*languages.values()))
    used = {route.encoder for route in routes.values()}
    for key in bases.keys() - used:
        log.warning("%s is best for no language, and is left out", bases[key].name)
        (bundle / f"{key}.safetensors").unlink()
    manifest = Manifest(
        model="comment",
        bases={key: base for key, base in bases.items() if key in used},
        training_data=sorted(sets),
        languages={task: sorted(each) for task, each in languages.items()},
        config=CommentConfig(routes),
        quality={},
    )
    write_manifest(bundle, manifest)


def record_quality(bundle: Path, scores: list[SetScore]) -> None:
    quality = {f"{each.name}.macro_f1": round(each.macro_f1() or 0, 3) for each in scores}
    write_manifest(
        bundle, replace(read_manifest(bundle, "comment", CommentConfig), quality=quality)
    )
