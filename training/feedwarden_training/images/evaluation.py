"""Measure the image model on each set's `valid` split, with the product's own OCR."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from feedwarden import Decision, Settings
from feedwarden.models.bundle import bundle_in_use
from feedwarden.models.image.ensemble import Array
from feedwarden.models.image.features import side_by_side
from feedwarden.models.image.model import read_bundle
from feedwarden_training.images.corpus import CRISIS, HARM_C, HARMLESS, Example, read_set
from feedwarden_training.images.extraction import blocks_of
from feedwarden_training.images.judging import FLAGS, decide, share, showing_text
from feedwarden_training.images.stacking import AVERAGES, f1
from feedwarden_training.tables import print_table

_BASELINES = {(CRISIS, "hate"): (0.848, 0.82), (CRISIS, "target"): (0.797, 0.72)}
"""The CASE 2023 paper's result on this split, and that of frozen encoders with an SVM."""
Judged = list[tuple[Example, Decision]]


def report(data: Path, settings: Settings, ablation: bool = False) -> None:
    judged: dict[str, Judged] = {}
    with showing_text(settings) as moderator:
        for name in (CRISIS, HARM_C, HARMLESS):
            examples = read_set(data, name, "valid")
            decisions = decide(moderator, [each.image or b"" for each in examples])
            judged[name] = list(zip(examples, decisions, strict=True))
    _print_quality(judged)
    _print_actions(judged)
    if ablation:
        _print_ablation(judged[CRISIS], settings)


def _print_quality(judged: dict[str, Judged]) -> None:
    rows = []
    for name, task in ((CRISIS, "hate"), (CRISIS, "target"), (HARM_C, "hate")):
        pairs = [
            (example.labels[task], _answer(decision, task))
            for example, decision in judged[name]
            if task in example.labels
        ]
        figure = f1(task, *zip(*pairs, strict=True))
        baselines = _BASELINES.get((name, task), ("", ""))
        rows.append([name, f"{task}, {AVERAGES[task]} F1", len(pairs), figure, *baselines])
    columns = ("set", "measure", "images", "Feedwarden", "the paper", "frozen encoders + SVM")
    print_table("Images: quality on valid", columns, rows)


def _answer(decision: Decision, task: str) -> str:
    """A null `hate` is wrong. As in the paper, every hateful image is asked for its target."""
    scores = decision.scores[task]
    unlabelled = max(scores, key=scores.__getitem__) if task == "target" else ""
    return decision.labels[task] or unlabelled


def _print_actions(judged: dict[str, Judged]) -> None:
    rows = []
    for name, pairs in judged.items():
        for label in sorted({example.labels["hate"] for example, _ in pairs}):
            found = [decision for example, decision in pairs if example.labels["hate"] == label]
            shares = (share(found, *each) for each in (["alert"], FLAGS, ["not_assessed"]))
            called = float(np.mean([each.labels["hate"] == "hate" for each in found]))
            rows.append([name, label, len(found), called, *shares])
    columns = ("set", "label", "images", "called hate", "alert", "review or alert", "not assessed")
    print_table("Images: the policy's actions", columns, rows)


def _print_ablation(judged: Judged, settings: Settings) -> None:
    bundle = bundle_in_use("image", settings)
    manifest, ensembles = read_bundle(bundle)
    examples = [dataclasses.replace(each, transcript=str(read.text)) for each, read in judged]
    blocks = blocks_of(examples, manifest.bases, bundle, settings)
    rows: list[Sequence[object]] = []
    for task, ensemble in ensembles.items():
        config = ensemble.config
        known = [row for row, each in enumerate(examples) if task in each.labels]
        truth = [examples[row].labels[task] for row in known]
        votes: list[tuple[str, float | str, Array]] = [
            (entry.name, entry.weight, member.logits(side_by_side(blocks, entry.inputs)))
            for entry, member in zip(config.members, ensemble.members, strict=True)
        ]
        votes.append(("ensemble", "", ensemble.logits(blocks) + np.array(config.leanings)))
        for name, weight, logits in votes:
            guess = [config.labels[each] for each in logits[known].argmax(axis=1)]
            crossed = manifest.quality.get(f"cv.{task}.{name}.f1", "")
            rows.append([task, name, weight, crossed, f1(task, truth, guess)])
    columns = ("task", "member", "weight", "F1, held out of train", "F1 on valid")
    print_table(f"Images: each member alone, on {CRISIS}", columns, rows)
