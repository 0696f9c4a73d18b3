"""Build and measure the COMET bundle."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from feedwarden.models.bundle import BaseModel, Manifest, write_manifest
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.comet import WEIGHTS, CometConfig, CometModel
from feedwarden.models.headline.relations import RELATIONS, fill_template, join_tails, split_tails
from feedwarden.models.headline.spec import ENGLISH, Event
from feedwarden.settings import Settings
from feedwarden_training.headlines.opening import open_comet, with_headlines
from feedwarden_training.headlines.scoring import rouge_l
from feedwarden_training.headlines.tuples import TEACHER_SET, read_tails
from feedwarden_training.store import stored
from feedwarden_training.tables import print_table

BASE = BaseModel("google/flan-t5-small", "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab")


def infer(comet: CometModel, headlines: Sequence[str]) -> list[list[str]]:
    def compute(texts: list[str]) -> list[bytes]:
        return [join_tails(each.tails).encode() for each in comet.predict([*map(Event, texts)])]

    return [split_tails(each.decode()) for each in stored(comet.version, headlines, compute)]


def knowledge_of(comet: CometModel, headlines: Sequence[str]) -> list[str]:
    return [*map(fill_template, infer(comet, headlines))]


def rouge_by_relation(comet: CometModel, data: Path, split: str) -> dict[str, list[float]]:
    """ROUGE-L against the teacher, for the model and for each relation's commonest train tail."""
    wanted = read_tails(data, split)
    columns = zip(*read_tails(data, "train").values(), strict=True)
    commonest = [Counter(tails).most_common(1)[0][0] for tails in columns]
    answers = {"model": infer(comet, list(wanted)), "commonest_tail": [commonest] * len(wanted)}
    return {
        name: np.mean(
            [[*map(rouge_l, *pair)] for pair in zip(wanted.values(), written, strict=True)], axis=0
        ).tolist()
        for name, written in answers.items()
    }


def train_comet(data: Path, out: Path, base: BaseModel, epochs: int, settings: Settings) -> None:
    from feedwarden_training.headlines.distil import distil
    from feedwarden_training.loop import checkpoint_for

    tails = read_tails(data, "train")
    out.mkdir(parents=True, exist_ok=True)
    checkpoint = checkpoint_for(out / WEIGHTS, tails, base, epochs)
    distil(tails, base, epochs, out / WEIGHTS, checkpoint)
    manifest = Manifest(
        model="comet",
        bases={"seq2seq": base},
        training_data=[
            f"{TEACHER_SET}: COMET (ATOMIC-2020) on {len(tails)} headlines, from IC-BAIT"
        ],
        languages={"inference": [ENGLISH]},
        config=CometConfig(),
        quality={},
    )
    write_manifest(out, manifest)
    own = with_headlines(settings, comet=None)
    scores = rouge_by_relation(CometModel(out, own, Hardware.of(settings)), data, "valid")
    quality = {
        f"valid.rouge_l.{name}": round(float(np.mean(each)), 4) for name, each in scores.items()
    }
    write_manifest(out, replace(manifest, quality=quality))
    checkpoint.unlink()


def report_comet(data: Path, settings: Settings) -> None:
    scores = rouge_by_relation(open_comet(settings), data, "test").values()
    lines = [*zip(RELATIONS, *scores, strict=True), ("mean", *map(np.mean, scores))]
    columns = ["Relation", "Model", "Commonest tail"]
    print_table(f"ROUGE-L against AI2's COMET, {TEACHER_SET} test", columns, lines)
