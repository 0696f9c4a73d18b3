"""Images on disk. A topic's posts never come through here, so they cannot name a file."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from feedwarden.errors import BadPost, SetupError
from feedwarden.events.post import MAX_IMAGE_BYTES, Post
from feedwarden.inputs.rows import Row, Unmapped

_URI = re.compile(r"data:|[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_SIGNATURE = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)"
    rb"|(?P<bmp>BM....\0\0\0\0)|(?P<tiff>II[*+]\0|MM\0[*+])|(?P<avif>....ftypavi)|(?P<heif>....ftyp)",
    re.DOTALL,
)
_NOTES = {".txt", ".md", ".csv", ".tsv", ".json", ".jsonl", ".gz", ".db", ".ini"}


def is_image(start: bytes) -> bool:
    return _SIGNATURE.match(start) is not None


def inline_image(post: Post, folder: Path = Path()) -> Post:
    """Replace a path, relative to `folder`, by a `data:` URI, or raise `BadPost`."""
    if post.image is None or _URI.match(post.image):
        return post
    path = folder / post.image.replace("\\", "/")
    try:
        # Opening a pipe or a device could block for ever.
        if not path.is_file():
            raise BadPost("image_unavailable", "`image` names no file")
        with path.open("rb") as file:
            content = file.read(MAX_IMAGE_BYTES + 1)
    except OSError as error:
        raise BadPost("image_unavailable", f"cannot read `image`: {error.strerror}") from None
    # A path in an export may be a user's choice: no other file may reach a topic.
    signature = _SIGNATURE.match(content)
    if signature is None:
        raise BadPost("bad_image", "not a PNG, JPEG, GIF, WebP, BMP, TIFF, AVIF or HEIC file")
    if len(content) > MAX_IMAGE_BYTES:
        raise BadPost("too_large", f"an image is limited to {MAX_IMAGE_BYTES} bytes")
    uri = f"data:image/{signature.lastgroup};base64,{base64.b64encode(content).decode()}"
    return msgspec.structs.replace(post, image=uri)


def folder_rows(folder: Path) -> Iterator[Row]:
    """Each file but notes and hidden ones, by name. The subfolder that holds it is its label."""
    names = sorted(
        path.relative_to(folder)
        for path in folder.rglob("*")
        if not path.is_dir() and path.suffix.lower() not in _NOTES
    )
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    if not names:
        raise SetupError("the folder holds no images")
    for number, name in enumerate(names, 1):
        path = name.as_posix()
        yield number, None, Unmapped(id=path, kind="image", image=path, label=name.parent.name)
