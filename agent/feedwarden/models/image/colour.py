"""Turn any pixel format into the RGB that a viewer shows."""

import io
from contextlib import suppress

import cv2
import numpy as np
from PIL import Image, ImageCms

_SRGB = ImageCms.createProfile("sRGB")
_BACKDROPS = (255, 0, 128)
_HIDDEN_WITHIN = 48
"""Grey levels around the backdrop's in which content would be lost."""
_HIDDEN_SHARE = 0.002


def eight_bit(image: Image.Image) -> Image.Image:
    """RGB, RGBA or CMYK: modes that can be resized."""
    if image.mode.startswith("I") or image.mode == "F":
        return _from_deep_grey(image)
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    return image if image.mode in ("RGB", "CMYK") else image.convert("RGB")


def as_shown(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Opaque sRGB, from the output of `eight_bit` and the file's ICC profile."""
    if image.mode == "RGBA":
        backdrop = Image.new("RGB", image.size, (_backdrop(image),) * 3)
        backdrop.paste(image, mask=image)
        image = backdrop
    if profile:
        # Viewers ignore a profile that is broken or is for another colour space.
        with suppress(ImageCms.PyCMSError, OSError):
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            image = ImageCms.profileToProfile(image, source, _SRGB, outputMode="RGB") or image
    return image.convert("RGB")


def _from_deep_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips these modes to white."""
    values = np.asarray(image)
    full = 65535 if image.mode.startswith("I;16") else max(float(np.nanmax(values)), 1.0)
    scaled = np.nan_to_num(values.astype(np.float32), copy=False)
    scaled *= 255 / full
    grey = Image.fromarray(scaled.clip(0, 255, out=scaled).round(out=scaled).astype(np.uint8))
    if "transparency" not in image.info:
        return grey.convert("RGB")
    grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey.convert("RGBA")


def _backdrop(image: Image.Image) -> int:
    """White, unless content beside the transparent area would vanish on it.

    Platforms show transparency on light and on dark pages, so text in either colour is seen.
    """
    alpha = np.asarray(image.getchannel("A"))
    beside_clear = cv2.erode(alpha, np.ones((3, 3), np.uint8)) < 128
    outline = np.asarray(image.convert("L"))[beside_clear & (alpha > 16)].astype(np.int16)
    if not outline.size:
        return _BACKDROPS[0]
    hidden = [float(np.mean(np.abs(outline - level) < _HIDDEN_WITHIN)) for level in _BACKDROPS]
    return _BACKDROPS[int(np.argmin(np.maximum(hidden, _HIDDEN_SHARE)))]
