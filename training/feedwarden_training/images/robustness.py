"""Checks on images that are drawn or altered here: captions, shortcuts, and OCR by language."""

import io
import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import regex
from PIL import Image

from feedwarden import Decision, Settings
from feedwarden.models.contract import Hardware
from feedwarden.models.image.decoding import decode
from feedwarden.models.image.ocr.reader import TextReader
from feedwarden_training.datasets import Row, read_rows
from feedwarden_training.images.corpus import CRISIS, backgrounds, read_set
from feedwarden_training.images.drawing import (
    as_jpeg,
    as_small_webp,
    can_draw,
    captioned,
    watermarked,
)
from feedwarden_training.images.judging import FLAGS, decide, share, showing_text
from feedwarden_training.tables import print_table

T = TypeVar("T")
_OCR_SETS = {
    "en": "goemotions",
    "fr": "mlma_fr",
    "sl": "sentiment15_sl",
    "ru": "sentiment15_ru",
    "hi": "hasoc_hi",
    "ta": "dravidian_ta_offensive",
    "kn": "dravidian_kn_offensive",
    "ml": "dravidian_ml_offensive",
}
_WORD = regex.compile(r"[\p{L}\p{M}]+")


def _thumbnail(picture: Image.Image) -> bytes:
    small = picture.copy()
    small.thumbnail((256, 256))
    return as_jpeg(small)


_CHANGES: dict[str, Callable[[Image.Image], bytes]] = {
    "as JPEG": as_jpeg,
    "with a meme generator's watermark": lambda picture: as_jpeg(watermarked(picture)),
    "as a 256 px thumbnail": _thumbnail,
    "as the training sets' WebP": as_small_webp,
}


def report_captions(data: Path, settings: Settings, sample: int) -> None:
    """HateCheck's sentences drawn on harmless pictures, beside the same sentences as comments."""
    rng, pictures, rows = random.Random(0), backgrounds(data, "valid"), []
    suite = read_rows(data / "eval" / "hatecheck.jsonl.gz", Row)
    with showing_text(settings) as moderator:
        for label in ("hate", "not_hate"):
            texts = _sample([row.text for row in suite if row.label == label], sample)
            drawn = [as_jpeg(captioned(rng.choice(pictures), each, "en", rng)[0]) for each in texts]
            shares = [share(decide(moderator, each), *FLAGS) for each in (texts, drawn)]
            rows.append([label, len(texts), *shares])
    columns = ("sentences", "count", "flagged as comments", "flagged as images")
    print_table("Images: HateCheck as captions", columns, rows)


def report_shortcuts(data: Path, settings: Settings, sample: int) -> None:
    """Changes that say nothing about hate, which should move nothing."""
    rng, pictures = random.Random(0), backgrounds(data, "valid")
    rows = read_rows(data / "comments" / "goemotions" / "test.jsonl.gz", Row)
    plain = [row.text for row in rows if row.label == "neutral" and can_draw(row.text, "en")]
    hateful = [each for each in read_set(data, CRISIS, "valid") if each.labels["hate"] == "hate"]
    groups: dict[str, list[Image.Image]] = {
        "photos and blank templates": pictures[:sample],
        "neutral captions": [
            captioned(rng.choice(pictures), text, "en", rng)[0] for text in _sample(plain, sample)
        ],
        "hateful": [Image.open(io.BytesIO(each.image or b"")) for each in _sample(hateful, sample)],
    }
    with showing_text(settings) as moderator:
        table = [
            [group, len(images), name, *_summary(decide(moderator, map(change, images)))]
            for group, images in groups.items()
            for name, change in _CHANGES.items()
        ]
    columns = ("images", "count", "change", "mean hate score", "review or alert", "not assessed")
    print_table("Images: shortcuts", columns, table)


def report_ocr(data: Path, settings: Settings, sample: int) -> None:
    """Comments in each language's own script, drawn on pictures."""
    rng, pictures, table = random.Random(0), backgrounds(data, "valid"), []
    reader = TextReader(settings.images, Hardware.of(settings))
    for language, name in _OCR_SETS.items():
        rows = read_rows(data / "comments" / name / "test.jsonl.gz", Row)
        texts = _sample([row.text for row in rows if can_draw(row.text, language)], sample)
        drawn = [captioned(rng.choice(pictures), text, language, rng) for text in texts]
        readings = [reader.read(decode(as_jpeg(picture), 1)) for picture, _ in drawn]
        recall = np.array([*map(word_recall, texts, [each.text for each in readings])])
        unread = np.array([each.unread for each in readings])
        shares = (recall, unread, (recall < 0.5) & ~unread)
        table.append([language, len(texts), *(float(each.mean()) for each in shares)])
    columns = ("language", "images", "word recall", "marked unread", "half lost, and not marked")
    print_table("Images: OCR on drawn text", columns, table)


def word_recall(drawn: str, read: str) -> float:
    wanted, found = (Counter(_WORD.findall(text.casefold())) for text in (drawn, read))
    return (wanted & found).total() / wanted.total()


def _summary(decisions: list[Decision]) -> tuple[float, float, float]:
    score = float(np.mean([each.scores["hate"]["hate"] for each in decisions]))
    return score, share(decisions, *FLAGS), share(decisions, "not_assessed")


def _sample(rows: list[T], count: int) -> list[T]:
    return random.Random(0).sample(rows, min(count, len(rows)))


CHECKS = {"captions": report_captions, "shortcuts": report_shortcuts, "ocr": report_ocr}
