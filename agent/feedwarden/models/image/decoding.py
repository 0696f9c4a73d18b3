"""An image file's bytes to the frames that a viewer would show."""

import io
import struct
import warnings
from collections.abc import Iterator

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from feedwarden.errors import BadPost
from feedwarden.events.post import MAX_IMAGE_BYTES
from feedwarden.models.image.colour import as_shown, eight_bit
from feedwarden.models.image.limits import MAX_PIXELS, check_size, count_frames

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# `check_size` refuses these files with a stricter limit.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "HEIF", "TIFF", "BMP")
SHORT_SIDE = 1440
"""Frames are shrunk to this on their shorter side, which leaves a long screenshot legible."""
_CANDIDATES = 64
_SKETCH = (48, 48)
_UNCHANGED = 6
"""Grey levels by which the sketches of one picture differ from dithering and compression."""


def decode(content: bytes, most_frames: int) -> list[Image.Image]:
    """Upright RGB frames in order, at most `most_frames` that differ most. Raises `BadPost`."""
    if len(content) > MAX_IMAGE_BYTES:
        raise BadPost("too_large", f"images are limited to {MAX_IMAGE_BYTES} bytes")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            check_size(image)
            count = count_frames(image, content)
            check_size(image, count)
            if count == 1:
                return [_shown(image)]
            return _most_varied(_frames(image, count), most_frames)
    except BadPost:
        raise
    except Image.DecompressionBombError:
        raise BadPost("too_large", f"images are limited to {MAX_PIXELS} pixels") from None
    except UnidentifiedImageError:
        raise BadPost("bad_image", f"not a readable {', '.join(FORMATS)} file") from None
    # Pillow's decoders raise many types on a damaged file, with messages that may quote it.
    except Exception as error:
        detail = f"the file is damaged or cut short ({type(error).__name__})"
        raise BadPost("bad_image", detail) from None


def _frames(image: Image.Image, count: int) -> Iterator[Image.Image]:
    for index in np.unique(np.linspace(0, count - 1, _CANDIDATES).round()):
        image.seek(int(index))
        # Pages need not share a size.
        check_size(image, count)
        yield _shown(image)


def _most_varied(frames: Iterator[Image.Image], most: int) -> list[Image.Image]:
    """Drop the frame most like the one before it until `most` remain, so a brief one survives."""
    kept: list[tuple[Image.Image, NDArray[np.int16]]] = []
    for frame in frames:
        sketch = np.asarray(frame.convert("L").resize(_SKETCH, Image.Resampling.BOX), np.int16)
        if any(np.abs(sketch - seen).max() <= _UNCHANGED for _, seen in kept):
            continue
        kept.append((frame, sketch))
        if len(kept) > most:
            changes = np.square(np.diff([seen for _, seen in kept], axis=0), dtype=np.int32)
            del kept[1 + int(changes.sum(axis=(1, 2)).argmin())]
    return [frame for frame, _ in kept]


def _shown(image: Image.Image) -> Image.Image:
    scale = min(1.0, SHORT_SIDE / min(image.size))
    # A JPEG is decoded at a half, a quarter or an eighth of its size where that is enough.
    image.draft(None, (round(image.width * scale), round(image.height * scale)))
    image.load()
    orientation = _orientation(image)
    frame = eight_bit(image)
    # Resizing for a small gain costs more than the later steps save.
    if min(frame.size) > 1.1 * SHORT_SIDE:
        scale = SHORT_SIDE / min(frame.size)
        size = round(frame.width * scale), round(frame.height * scale)
        frame = frame.resize(size, Image.Resampling.BILINEAR, reducing_gap=1.0)
    frame = as_shown(frame, image.info.get("icc_profile"))
    frame.info.clear()
    frame.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(frame, in_place=True)
    return frame


def _orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    # Viewers show a picture whose metadata is damaged.
    except (SyntaxError, ValueError, struct.error):
        return 1
