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


class Extractor:
    def __init__(self, bases: Mapping[str, BaseModel], bundle: Path, settings: Settings) -> None:
        self._settings = settings
        self._encoders = Encoders(bases, bundle, Hardware.of(settings))
        self._reader = TextReader(settings.images, Hardware.of(settings))
        self._entities = EntityFinder()

    def texts(self, examples: Sequence[Example]) -> list[str]:
        unread = [each for each in examples if each.transcript is None]
        name = f"ocr-{reading_version(self._settings)}"
        read = iter(self._per_image(name, unread, lambda f: self._reader.read(f).text.encode()))
        return [
            with_caption(
                next(read).decode() if each.transcript is None else each.transcript,
                each.caption,
            )
            for each in examples
        ]

    def blocks(self, examples: Sequence[Example]) -> dict[str, Matrix]:
        """Examples with no picture must come last. They are left out of the costly blocks."""
        pictured = [each for each in examples if each.image]
        texts = self.texts(examples)
        blocks, texts = tabular_blocks(texts), texts[: len(pictured)]
        versions = self._encoders.versions
        blocks[VISION] = _vectors(self._per_image(versions[VISION], pictured, self._see))
        blocks[ENTITIES] = _vectors(stored("entity-counts-1", texts, self._count))
        return blocks | {role: self._encode(role, texts) for role in self._encoders.text_roles}

    def pixels(self, example: Example) -> Array:
        frames = decode(example.image or b"", self._settings.images.frames)
        return self._encoders.pixels(_middle(frames))

    def _see(self, frames: list[Image.Image]) -> bytes:
        return self._encoders.see(_middle(frames)).tobytes()

    def _count(self, texts: list[str]) -> list[bytes]:
        counts = [entity_counts(self._entities.find(text)) for text in texts]
        return [*map(bytes, np.array(counts, np.float32))]

    def _encode(self, role: str, texts: list[str]) -> Array:
        name = f"image-text-{self._encoders.versions[role]}"
        return _vectors(
            stored(name, texts, lambda new: [*map(bytes, self._encoders.read(role, new))])
        )

    def _per_image(
        self, name: str, examples: Sequence[Example], compute: Callable[[list[Image.Image]], bytes]
    ) -> list[bytes]:
        images = [each.image or b"" for each in examples]
        keys = [hashlib.sha256(image).hexdigest() for image in images]
        by_key, frames = dict(zip(keys, images, strict=True)), self._settings.images.frames

        def missing(new: list[str]) -> list[bytes]:
            return [compute(decode(by_key[key], frames)) for key in new]

        outputs: list[bytes] = []
        while len(outputs) < len(keys):
            outputs += stored(name, keys[len(outputs) :][:_CHUNK], missing)
            log.info("%s: %d of %d images", name, len(outputs), len(keys))
        return outputs


def _middle(frames: list[Image.Image]) -> Image.Image:
    return frames[len(frames) // 2]


def _vectors(rows: list[bytes]) -> Array:
    return np.stack([np.frombuffer(row, np.float32) for row in rows])
