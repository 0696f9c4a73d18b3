"""Continue a comment bundle on a user's labels, without the data that it was built from.

The continued encoder is added beside the old one and takes only the labelled languages, so
every other language gets exactly the results it had.
"""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from feedwarden.errors import SetupError
from feedwarden.inputs.posts import LabelledPost
from feedwarden.models.bundle import Manifest, read_manifest, write_manifest
from feedwarden.models.comment.config import TASKS, CommentConfig
from feedwarden.models.comment.model import CommentModel
from feedwarden.models.comment.ngram_tier import ngram_path
from feedwarden.models.comment.spec import Comment
from feedwarden.models.contract import Hardware
from feedwarden.settings import Settings
from feedwarden_training.comments.blending import labelled_tasks
from feedwarden_training.comments.corpus import labelled_examples, merged
from feedwarden_training.comments.examples import IMPLIED_WEIGHT, Example, Target, class_index
from feedwarden_training.comments.exits import with_exits
from feedwarden_training.comments.finetune import FineTuning, fine_tune
from feedwarden_training.comments.ngrams import continue_ngrams
from feedwarden_training.comments.observations import detect_languages, observe
from feedwarden_training.comments.routing import fit_route
from feedwarden_training.comments.written import written_examples
from feedwarden_training.datasets import Row

log = logging.getLogger(__name__)
MIN_ROWS_PER_LANGUAGE = 200
HELD_OUT_SHARE = 0.25
MIN_ROWS_FOR_EXITS = 1000
"""With fewer held-out rows, nothing shows when stopping early is safe."""
LEARNING_RATE = 6e-5


def adapt(posts: list[LabelledPost], start: Path, bundle: Path, epochs: int, seed: int) -> None:
    """`bundle` is a copy of `start`, and is changed in place."""
    manifest = read_manifest(start, "comment", CommentConfig)
    rng = random.Random(seed)
    by_encoder: dict[str, list[tuple[LabelledPost, str]]] = defaultdict(list)
    for post, language in _in_common_languages(posts, start):
        route = manifest.config.routes[manifest.config.route_name(language)]
        by_encoder[route.encoder].append((post, language))
    for old_key, rows in by_encoder.items():
        # Split by text, so that no copy of a held-out text is trained on.
        texts = sorted({post.post.text for post, _ in rows})
        held = set(rng.sample(texts, round(HELD_OUT_SHARE * len(texts))))
        training = _sets(each for each in rows if each[0].post.text not in held)
        examples = merged(labelled_examples(training))
        languages = {language for _, language in rows}
        for language in languages:
            own = [each for each in examples if each.lang == language]
            continue_ngrams(own, ngram_path(bundle, language))
        reminders = [each for each in written_examples(rng) if each.lang in languages]
        corpus = _with_old_answers(examples, start) + rng.sample(
            reminders, min(len(reminders), len(examples) // 2)
        )
        base, key = manifest.bases[old_key], manifest.config.unused_key("continued")
        options = FineTuning(base.name, base.revision, epochs, LEARNING_RATE, seed)
        fine_tune(corpus, options, bundle / f"{key}.safetensors", start / f"{old_key}.safetensors")
        manifest = replace(manifest, bases=manifest.bases | {key: base})
        held_out = _sets(each for each in rows if each[0].post.text in held)
        manifest = _rerouted(manifest, bundle, key, held_out)
    used = {route.encoder for route in manifest.config.routes.values()}
    for key in manifest.bases.keys() - used:
        (bundle / f"{key}.safetensors").unlink()
    bases = {key: base for key, base in manifest.bases.items() if key in used}
    sources = [*manifest.training_data, f"{len(posts)} labelled posts of the operator's"]
    write_manifest(bundle, replace(manifest, bases=bases, training_data=sources, quality={}))


def _in_common_languages(posts: list[LabelledPost], start: Path) -> list[tuple[LabelledPost, str]]:
    languages = detect_languages([each.post.text for each in posts], start)
    counts = Counter(languages)
    common = {each for each in counts if counts[each] >= MIN_ROWS_PER_LANGUAGE} - {"und"}
    found = ", ".join(f"{count} {language}" for language, count in counts.most_common())
    if not common:
        raise SetupError(
            f"a language needs {MIN_ROWS_PER_LANGUAGE} labelled comments; found: {found}"
        )
    log.info("training for %s (comments found: %s)", ", ".join(sorted(common)), found)
    return [each for each in zip(posts, languages, strict=True) if each[1] in common]


def _sets(rows: Iterable[tuple[LabelledPost, str]]) -> dict[str, list[Row]]:
    sets = defaultdict(list)
    for post, language in rows:
        for task in post.labels.keys() & TASKS:
            sets[f"{language}-{task}"].append(
                Row(post.post.text, post.labels[task], language, task)
            )
    return dict(sorted(sets.items()))


def _with_old_answers(examples: list[Example], start: Path) -> list[Example]:
    """Tasks that the user did not label are held to what the starting bundle says."""
    model = CommentModel(start, Settings(), Hardware())
    completed = []
    for example, result in zip(
        examples, model.predict([Comment(each.text) for each in examples]), strict=True
    ):
        old = {
            task: Target(
                class_index(task, max(shares, key=shares.__getitem__)),
                (1 / len(shares),) * len(shares),
                IMPLIED_WEIGHT,
            )
            for task, shares in result.scores.items()
        }
        given = {task: each for task, each in example.targets.items() if each.weight == 1}
        completed.append(replace(example, targets=old | given))
    return completed


def _rerouted(
    manifest: Manifest[CommentConfig], bundle: Path, key: str, held_out: dict[str, list[Row]]
) -> Manifest[CommentConfig]:
    config, measured = manifest.config, {task: set(manifest.languages[task]) for task in TASKS}
    observed, routes = observe(held_out, bundle, key, manifest.bases[key]), dict(config.routes)
    for language in sorted(set(observed.language.tolist())):
        seen = observed[observed.language == language]
        tasks = labelled_tasks(seen)
        if not tasks:
            raise SetupError(f"the {language} comments need about 100 each of two labels of a task")
        quality, route = fit_route(key, seen, config.routes[config.route_name(language)])
        log.info(
            "%s: macro-F1 %.3f on the %d labels that set its thresholds",
            language,
            quality,
            len(seen),
        )
        routes[language] = with_exits(route, seen) if len(seen) >= MIN_ROWS_FOR_EXITS else route
        for task in tasks:
            measured[task].add(language)
    languages = {task: sorted(each) for task, each in measured.items()}
    return replace(manifest, config=CommentConfig(routes), languages=languages)
