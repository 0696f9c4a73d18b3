"""The labelled images and meme texts that the image model learns from."""

import io
import random
from dataclasses import dataclass
from pathlib import Path

import msgspec
from PIL import Image

from feedwarden_training.datasets import Row, read_rows
from feedwarden_training.images.drawing import as_small_webp, can_draw, captioned, watermarked

CRISIS, HARMLESS, HARM_C, DRAWN = "crisishatemm", "harmless", "harm-c", "drawn"
SET_WEIGHTS = {CRISIS: 1.0, HARMLESS: 1.0, DRAWN: 1.0, HARM_C: 0.3, "harm-p": 0.1, "pridemm": 0.1}
"""The last three count for less: their labels take in mockery, and most rows lack the picture."""
_DRAWN_COUNT = 400


class _Meme(msgspec.Struct, frozen=True):
    image: str | None
    text: str
    label: str
    orig_label: str
    target: str | None


@dataclass(frozen=True)
class Example:
    source: str
    image: bytes | None
    labels: dict[str, str]
    """By task. `target` is absent where it is not known."""
    transcript: str | None = None
    """The text in the image, where training takes it in place of OCR."""
    caption: str = ""
    kind: str = ""


def read_set(data: Path, name: str, split: str) -> list[Example]:
    folder = data / "memes" / name
    return [
        Example(
            source=name,
            image=(folder / row.image).read_bytes() if row.image else None,
            labels={"hate": row.label} | ({"target": row.target} if row.target else {}),
            transcript=None if name == HARMLESS else row.text,
            kind=row.orig_label.rpartition("/")[2],
        )
        for row in read_rows(folder / f"{split}.jsonl.gz", _Meme)
    ]


def backgrounds(data: Path, split: str) -> list[Image.Image]:
    """Harmless photos and blank meme templates."""
    return [
        Image.open(io.BytesIO(each.image))
        for each in read_set(data, HARMLESS, split)
        if each.image and each.kind in ("picture", "template")
    ]


def training_examples(data: Path) -> list[Example]:
    sets = [read_set(data, name, "train") for name in SET_WEIGHTS if name != DRAWN]
    return [each for examples in (*sets, _drawn_memes(data)) for each in examples]


def _drawn_memes(data: Path) -> list[Example]:
    """Everyday sentences in a meme generator's format, so that the format is no sign of hate."""
    rng, pictures = random.Random(0), backgrounds(data, "train")
    rows = read_rows(data / "comments" / "goemotions" / "train.jsonl.gz", Row)
    everyday = [row.text for row in rows if row.label != "negative" and can_draw(row.text, "en")]
    examples = []
    for text in rng.sample(everyday, _DRAWN_COUNT):
        picture, shown = captioned(rng.choice(pictures), text, "en", rng)
        image = as_small_webp(watermarked(picture))
        examples.append(Example(DRAWN, image, {"hate": "not_hate"}, shown))
    return examples
