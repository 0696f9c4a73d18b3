"""A bundle's encoders, by role: `vision` reads pictures and every other role reads text."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image

from feedwarden.models.bundle import BaseModel, digest
from feedwarden.models.contract import Hardware
from feedwarden.models.export import exported
from feedwarden.models.image.features import VISION, without_watermarks
from feedwarden.models.runtime import open_session
from feedwarden.models.text.encoder import TextEncoder, Vectors, export_name, precision_for
from feedwarden.models.text.normalize import normalize

TEXT_TOKENS = 64
"""The length that SigLIP's text tower was trained on."""


class Scaling(msgspec.Struct, frozen=True):
    """How a vision encoder takes a picture."""

    side: int
    mean: list[float]
    spread: list[float]

    def pixels(self, picture: Image.Image) -> Vectors:
        square = picture.resize((self.side,) * 2, Image.Resampling.BILINEAR)
        scaled = (np.asarray(square) / 255 - self.mean) / self.spread
        return np.asarray(scaled.transpose(2, 0, 1), np.float32)


def tuned_file(bundle: Path, role: str) -> Path:
    """Where a bundle keeps an encoder's fine-tuned layers. A frozen encoder has no such file."""
    return bundle / f"tuned-{role}.safetensors"


def encoder_text(text: str) -> str:
    return normalize(without_watermarks(text))


class Encoders:
    def __init__(self, bases: Mapping[str, BaseModel], bundle: Path, hardware: Hardware) -> None:
        folders = {role: _export(role, base, bundle, hardware) for role, base in bases.items()}
        self.versions = {role: folder.name for role, folder in folders.items()}
        vision = folders.pop(VISION)
        self._scaling = msgspec.json.decode((vision / "pixels.json").read_bytes(), type=Scaling)
        self._vision = open_session(vision / "vision.onnx", hardware)
        self._texts = {
            role: TextEncoder(folder, hardware, TEXT_TOKENS) for role, folder in folders.items()
        }
        self.text_roles = list(self._texts)

    def see(self, picture: Image.Image) -> Vectors:
        outputs = self._vision.run(None, {"pixels": self._scaling.pixels(picture)[None]})
        return np.concatenate(outputs, axis=None, dtype=np.float32)

    def read(self, role: str, texts: Sequence[str]) -> Vectors:
        return self._texts[role].encode([encoder_text(text) for text in texts])


def _export(role: str, base: BaseModel, bundle: Path, hardware: Hardware) -> Path:
    kind, precision = VISION if role == VISION else "text", precision_for(hardware)
    tuned = tuned_file(bundle, role)
    changes = [tuned] if tuned.exists() else []
    return exported(
        export_name(base, kind, precision, *map(digest, changes)),
        f"feedwarden.models.image.{kind}_export:build",
        base.name,
        base.revision,
        precision,
        str(tuned) if changes else None,
    )
