"""Examples to feature blocks, through the served code, with every model's output kept on disk."""

import hashlib
import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from feedwarden.models.bundle import BaseModel
from feedwarden.models.contract import Hardware
from feedwarden.models.image.decoding import decode
from feedwarden.models.image.encoders import Encoders
from feedwarden.models.image.ensemble import Array
from feedwarden.models.image.entities import EntityFinder, entity_counts
from feedwarden.models.image.features import ENTITIES, VISION, Matrix, tabular_blocks
from feedwarden.models.image.model import reading_version, with_caption
from feedwarden.models.image.ocr.reader import TextReader
from feedwarden.settings import Settings
from feedwarden_training.images.corpus import Example
from feedwarden_training.store import stored

log = logging.getLogger(__name__)
_CHUNK = 100
"""Images between writes to disk: the most that an interruption costs."""


def texts_of(examples: Sequence[Example], settings: Settings) -> list[str]:
    """Each example's caption, and the text in its image."""
    reader = TextReader(settings.images, Hardware.of(settings))

    def ocr(image: bytes) -> bytes:
        return reader.read(decode(image, settings.images.frames)).text.encode()

    unread = [each for each in examples if each.transcript is None]
    read = iter(per_image(f"ocr-{reading_version(settings)}", unread, ocr))
    return [
        with_caption(
            next(read).decode() if each.transcript is None else each.transcript, each.caption
        )
        for each in examples
    ]


def picture_of(image: bytes) -> Image.Image:
    """An animation is learned from one frame."""
    return decode(image, 2)[-1]


def blocks_of(
    examples: Sequence[Example], bases: Mapping[str, BaseModel], bundle: Path, settings: Settings
) -> dict[str, Matrix]:
    """Examples with no picture must come last. They are left out of the costly blocks."""
    encoders, finder = Encoders(bases, bundle, Hardware.of(settings)), EntityFinder()

    def see(image: bytes) -> bytes:
        return encoders.see(picture_of(image)).tobytes()

    def count(new: list[str]) -> list[bytes]:
        return [*map(bytes, np.array([entity_counts(finder.find(t)) for t in new], np.float32))]

    pictured, texts = [each for each in examples if each.image], texts_of(examples, settings)
    blocks, texts = tabular_blocks(texts), texts[: len(pictured)]
    blocks[VISION] = _vectors(per_image(encoders.versions[VISION], pictured, see))
    blocks[ENTITIES] = _vectors(stored("entity-counts-1", texts, count))
    return blocks | {role: text_vectors(encoders, role, texts) for role in encoders.text_roles}


def text_vectors(encoders: Encoders, role: str, texts: Sequence[str]) -> Array:
    name = f"image-text-{encoders.versions[role]}"
    return _vectors(stored(name, texts, lambda new: [*map(bytes, encoders.read(role, new))]))


def per_image(
    name: str, examples: Sequence[Example], compute: Callable[[bytes], bytes]
) -> list[bytes]:
    images = [each.image or b"" for each in examples]
    keys = [hashlib.sha256(image).hexdigest() for image in images]
    by_key = dict(zip(keys, images, strict=True))
    outputs: list[bytes] = []
    while chunk := keys[len(outputs) :][:_CHUNK]:
        outputs += stored(name, chunk, lambda new: [compute(by_key[key]) for key in new])
        log.info("%s: %d of %d images", name, len(outputs), len(keys))
    return outputs


def _vectors(rows: list[bytes]) -> Array:
    return np.stack([np.frombuffer(row, np.float32) for row in rows])
