"""Draw text on pictures, as memes and screenshots carry it."""

import io
import random

import regex
from PIL import Image, ImageDraw, ImageFont

from feedwarden.errors import SetupError

_INDIC = {"hi": "Devanagari", "kn": "Kannada", "ml": "Malayalam", "ta": "Tamil"}
_SCRIPTS = _INDIC | {"ru": "Cyrillic"}
_WIDTH, _MARGIN = 640, 20


def captioned(
    picture: Image.Image, text: str, language: str, rng: random.Random
) -> tuple[Image.Image, str]:
    """`text` in outlined capitals over the picture, or on a light or dark band; and as it shows."""
    height = min(_WIDTH, round(picture.height * _WIDTH / picture.width))
    picture = picture.convert("RGB").resize((_WIDTH, height))
    style = rng.choice(("outlined", "light", "dark"))
    font = _font(language, rng.randint(24, 36))
    wrapped = _wrapped(text.upper() if style == "outlined" else text, font)
    band = round((wrapped.count("\n") + 1) * font.size * 1.6) + 2 * _MARGIN
    below = 0 if style == "outlined" else band
    paper, ink = ("white", "black") if style == "light" else ("black", "white")
    canvas = Image.new("RGB", (_WIDTH, max(band, below + height)), paper)
    canvas.paste(picture, (0, below))
    ImageDraw.Draw(canvas).text(
        (_WIDTH / 2, _MARGIN),
        wrapped,
        ink,
        font,
        anchor="ma",
        align="center",
        spacing=font.size * 0.3,
        stroke_width=2 * (style == "outlined"),
        stroke_fill=paper,
    )
    return canvas, " ".join(wrapped.split())


def watermarked(picture: Image.Image) -> Image.Image:
    """With the mark that the commonest meme generator leaves."""
    marked = picture.convert("RGB")
    corner, font = (3, marked.height - 3), _font("en", 11)
    ImageDraw.Draw(marked).text(
        corner, "imgflip.com", "white", font, anchor="ld", stroke_width=1, stroke_fill="dimgrey"
    )
    return marked


def can_draw(text: str, language: str) -> bool:
    """Whether it has a caption's length, and only the characters of the language's own font."""
    letter = rf"\p{{{_SCRIPTS.get(language, 'Latin')}}}"
    return bool(regex.fullmatch(rf"{letter}[{letter}\d .,!?'-]{{20,110}}", text))


def as_jpeg(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.convert("RGB").save(file, "JPEG", quality=80)
    return file.getvalue()


def as_small_webp(picture: Image.Image) -> bytes:
    """With the size and compression of the public sets' images."""
    small, file = picture.copy(), io.BytesIO()
    small.thumbnail((512, 512))
    small.save(file, "WEBP", quality=25, method=0)
    return file.getvalue()


def _font(language: str, size: int) -> ImageFont.FreeTypeFont:
    name = f"NotoSans{_INDIC.get(language, '')}-Bold.ttf"
    try:
        return ImageFont.truetype(name, size)
    except OSError:
        raise SetupError(f"the font {name} is missing. On Debian: fonts-noto-core") from None


def _wrapped(text: str, font: ImageFont.FreeTypeFont) -> str:
    lines = [""]
    for word in text.split():
        if lines[-1] and font.getlength(f"{lines[-1]} {word}") > _WIDTH - 2 * _MARGIN:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    return "\n".join(lines)
