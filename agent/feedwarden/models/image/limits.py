"""Refuse a file from its headers alone, before any pixel is decoded."""

from PIL import Image

from feedwarden.errors import BadPost

MAX_PIXELS = 50_000_000
MAX_SIDE = 30_000
MAX_FRAMES = 1_000
MAX_ANIMATION_PIXELS = 400_000_000
"""Over all frames: reaching a frame means decoding those before it."""

_GIF_EXTENSION, _GIF_IMAGE, _GIF_TRAILER = b"!,;"


def check_size(image: Image.Image, frames: int = 1) -> None:
    width, height = image.size
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        limits = f"{MAX_PIXELS} pixels and {MAX_SIDE} on a side"
        raise BadPost("too_large", f"the image is {width} x {height}; the limits are {limits}")
    if width * height * frames > MAX_ANIMATION_PIXELS:
        limit = f"the limit is {MAX_ANIMATION_PIXELS} pixels over all frames"
        raise BadPost("too_large", f"the image has {frames} frames of {width} x {height}; {limit}")


def count_frames(image: Image.Image, content: bytes) -> int:
    """Pillow counts GIF and TIFF frames by walking the whole file, so those stop at the limit."""
    if image.format == "GIF":
        frames = _gif_frames(content)
    elif image.format == "TIFF":
        frames = _tiff_pages(image)
    elif image.format == "MPO":
        # A camera's extra pictures are previews and depth maps, which viewers do not show.
        frames = 1
    else:
        frames = getattr(image, "n_frames", 1)
    if frames > MAX_FRAMES:
        raise BadPost("too_large", f"images are limited to {MAX_FRAMES} frames")
    return frames


def _tiff_pages(image: Image.Image) -> int:
    for page in range(1, MAX_FRAMES + 1):
        try:
            image.seek(page)
        except EOFError:
            return page
    return MAX_FRAMES + 1


def _gif_frames(content: bytes) -> int:
    frames, at, end = 0, 13 + _palette_bytes(content[10]), len(content)
    while at < end and frames <= MAX_FRAMES and content[at] != _GIF_TRAILER:
        if content[at] == _GIF_IMAGE:
            frames += 1
            at += 11 + _palette_bytes(content[at + 9])
        elif content[at] == _GIF_EXTENSION:
            at += 2
        else:
            at += 1
            continue
        while at < end and content[at]:
            at += content[at] + 1
        at += 1
    return max(frames, 1)


def _palette_bytes(flags: int) -> int:
    return 3 * (2 << (flags & 7)) if flags & 0x80 else 0
