"""Every comment recipe in turn, on invented comments and an encoder that is pretrained here."""

import gzip
import json
import random

import pytest
from typer.testing import CliRunner

from feedwarden import Moderator, Settings
from feedwarden.errors import SetupError
from feedwarden.models.bundle import read_manifest
from feedwarden.models.comment.config import CommentConfig
from feedwarden_training.commands import commands
from feedwarden_training.comments.corpus import training_corpus

WORDS = {
    "en": "the weather today was really rather like this morning with their friends and people",
    "ru": "сегодня погода была очень похожа когда утром вместе люди друзья потому только",
}
INSULTS = {"en": "blockhead", "ru": "болван"}


def rows(language, count, seed, insult=None):
    rng = random.Random(seed)
    for at in range(count):
        words = rng.sample(WORDS[language].split(), 6) + [insult or INSULTS[language]] * (at % 2)
        label = "offensive" if at % 2 else "not_offensive"
        text = " ".join(rng.sample(words, len(words)))
        yield {"text": text, "label": label, "lang": language, "task": "offensive"}


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))
    return path


def train(*arguments):
    done = CliRunner().invoke(commands, ["train", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def judged(bundle, rows):
    rows = list(rows)
    with Moderator(Settings(models={"bundles": {"comment": bundle}})) as moderator:
        decisions = moderator.assess({"id": 0, "text": row["text"]} for row in rows)
    labels = (each.labels["offensive"] for each in decisions)
    right = sum(label == row["label"] for label, row in zip(labels, rows, strict=True))
    return right / len(rows), [each.scores for each in decisions]


def masked_losses(output):
    words = output.split()
    return float(words[-4]), float(words[-2])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for language in WORDS:
        for seed, split in enumerate(("train", "valid", "test")):
            write(folder / "comments" / language / f"{split}.jsonl.gz", rows(language, 300, seed))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEEDWARDEN_CACHE", str(folder / "cache"))
        yield folder


@pytest.fixture(scope="module")
def encoder(data):
    shape = ("--layers", 2, "--heads", 1, "--vocabulary", 200, "--epochs", 4)
    output = train("encoder", *data.glob("*/*/train.*"), "--out", data / "encoder", *shape)
    before, after = masked_losses(output)
    assert after < before
    return data / "encoder"


@pytest.fixture(scope="module")
def bundle(data, encoder):
    train("comment", "--data", data, "--base", encoder, "--out", data / "bundle")
    return data / "bundle"


def test_no_held_out_text_is_trained_on_however_it_is_spelt(tmp_path):
    held, kept = rows("en", 2, 0)
    write(tmp_path / "comments/a/train.jsonl.gz", [held, kept])
    write(tmp_path / "comments/b/test.jsonl.gz", [held | {"text": held["text"].upper() + "!"}])
    assert [each.text for each in training_corpus(tmp_path, 0) if each.original] == [kept["text"]]


def test_pretraining_continues_from_a_folder(data, encoder, tmp_path):
    options = ("--base", encoder, "--out", tmp_path, "--epochs", 4)
    before, after = masked_losses(train("encoder", *data.glob("*/*/train.*"), *options))
    assert after < before


def test_a_bundle_learns_its_sets_and_records_what_was_measured(bundle):
    manifest = read_manifest(bundle, "comment", CommentConfig)
    assert manifest.languages["offensive"] == ["en", "ru"]
    assert min(manifest.quality.values()) > 0.9


def test_a_users_labels_teach_new_slang_and_leave_other_languages_as_they_were(bundle, tmp_path):
    labels = write(tmp_path / "labels.jsonl.gz", rows("en", 400, 7, "turnip"))
    out = tmp_path / "mine"
    train("comment", "--labels", labels, "--from", bundle, "--out", out)
    before, after = (judged(each, rows("en", 100, 8, "turnip"))[0] for each in (bundle, out))
    assert after > 0.9 > before
    assert judged(out, rows("ru", 20, 9)) == judged(bundle, rows("ru", 20, 9))


def test_too_few_labels_are_refused_with_the_number_needed(bundle, tmp_path):
    labels = write(tmp_path / "labels.jsonl.gz", rows("en", 30, 7))
    with pytest.raises(SetupError, match="needs 200 labelled comments; found: 30 en"):
        train("comment", "--labels", labels, "--from", bundle, "--out", tmp_path / "mine")
