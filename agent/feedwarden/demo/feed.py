"""The built-in feed."""

import base64
import io
import tomllib
from collections.abc import Iterator
from importlib.resources import files

import msgspec
from PIL import Image, ImageDraw, ImageFont, ImageOps

from feedwarden.events.post import KINDS, Post, as_post
from feedwarden.inputs.posts import BadRow

_SIZE = (640, 400)


def built_in_feed() -> Iterator[Post | BadRow]:
    feed = tomllib.loads((files(__package__) / "feed.toml").read_text(encoding="utf-8"))
    for number, fields in enumerate(feed["posts"], 1):
        post = {"id": f"demo-{number}", "kind": "comment", **fields}
        if "image" in post:
            post["image"] = _drawn(post["image"])
        if post["kind"] in KINDS:
            yield as_post(post)
        else:
            yield BadRow(
                number, post["id"], "unknown_kind", "on purpose", msgspec.json.encode(post)
            )


def _drawn(text: str) -> str:
    picture = ImageOps.colorize(Image.linear_gradient("L").resize(_SIZE), "#27408b", "#f4a460")
    draw = ImageDraw.Draw(picture)
    draw.ellipse((260, 270, 380, 390), "#ffd700")
    draw.rectangle((0, 340, *_SIZE), "#1c2f4a")
    font = ImageFont.load_default(40)
    draw.text(
        (320, 130), text, "white", font, "mm", 16, "center", stroke_width=2, stroke_fill="black"
    )
    encoded = io.BytesIO()
    picture.save(encoded, "PNG")
    return f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"
