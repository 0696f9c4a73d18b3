"""The image model: decode, read, encode, and classify."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np

from feedwarden.errors import BadPost
from feedwarden.models.bundle import Manifest, bundle_version, read_manifest
from feedwarden.models.contract import Hardware, Refusal
from feedwarden.models.image.decoding import decode
from feedwarden.models.image.encoders import Encoders
from feedwarden.models.image.ensemble import Ensemble, TaskConfig
from feedwarden.models.image.entities import EntityFinder, entity_counts
from feedwarden.models.image.features import ENTITIES, VISION, tabular_blocks
from feedwarden.models.image.ocr.reader import TextReader
from feedwarden.models.image.spec import UNREAD_TEXT, ImageItem, ImageResult
from feedwarden.settings import Settings

Tasks = dict[str, TaskConfig]
_READING = 1
"""Raise it whenever decoding or OCR would give different results, so that caches are dropped."""


def read_bundle(bundle: Path) -> tuple[Manifest[Tasks], dict[str, Ensemble]]:
    manifest = read_manifest(bundle, "image", Tasks)
    tasks = manifest.config.items()
    return manifest, {task: Ensemble.load(bundle, task, config) for task, config in tasks}


def reading_version(settings: Settings) -> str:
    own = "t" if settings.images.tesseract else ""
    return f"r{_READING}f{settings.images.frames}{own}-ocr{version('rapidocr')}"


class ImageModel:
    def __init__(self, bundle: Path, settings: Settings, hardware: Hardware) -> None:
        manifest, self._tasks = read_bundle(bundle)
        self.version = f"{bundle_version(bundle, 'image')}-{reading_version(settings)}"
        self._frames = settings.images.frames
        self._reader = TextReader(settings.images, hardware)
        self._encoders = Encoders(manifest.bases, bundle, hardware)
        self._entities = EntityFinder()

    def predict(self, items: Sequence[ImageItem]) -> list[ImageResult | Refusal]:
        # One image fills the cores' caches, so a batch would cost memory and gain nothing.
        return [self._assess(item) for item in items]

    def _assess(self, item: ImageItem) -> ImageResult | Refusal:
        """Judge every frame with and without the caption, and report the worst."""
        try:
            frames = decode(item.content, self._frames)
        except BadPost as fault:
            return Refusal(fault.cause, fault.detail)
        text, unread = self._reader.read(frames)
        texts = [text, with_caption(text, item.caption)] if item.caption else [text]
        entities = [self._entities.find(each) for each in texts]
        by_text = tabular_blocks(texts)
        by_text[ENTITIES] = np.array([entity_counts(each) for each in entities], np.float32)
        by_text |= {role: self._encoders.read(role, texts) for role in self._encoders.text_roles}
        frame_of, text_of = np.divmod(np.arange(len(frames) * len(texts)), len(texts))
        blocks = {name: block[text_of] for name, block in by_text.items()}
        blocks[VISION] = np.stack([self._encoders.see(frame) for frame in frames])[frame_of]

        found = {task: ensemble.probabilities(blocks) for task, ensemble in self._tasks.items()}
        worst = found["hate"][:, self._tasks["hate"].config.labels.index("hate")].argmax()
        scores = {
            task: {
                label: round(float(score), 4)
                for label, score in zip(ensemble.config.labels, found[task][worst], strict=True)
            }
            for task, ensemble in self._tasks.items()
        }
        return ImageResult(
            text=text,
            entities=list(dict.fromkeys(entities[-1])),
            labels={task: each.label(found[task][worst]) for task, each in self._tasks.items()},
            scores=scores,
            gaps=[UNREAD_TEXT] if unread else [],
        )


def with_caption(text: str, caption: str) -> str:
    return f"{caption}\n{text}".strip()
