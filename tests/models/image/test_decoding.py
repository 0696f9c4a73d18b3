import random
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageFile

from feedwarden.errors import BadPost
from feedwarden.events.post import MAX_IMAGE_BYTES
from feedwarden.models.image.decoding import FORMATS, SHORT_SIDE, decode
from feedwarden.models.image.limits import MAX_FRAMES
from tests.fixtures.pictures import animation, encoded, poster

RED, BLUE = (200, 30, 30), (30, 30, 200)


def flag():
    picture = Image.new("RGB", (96, 64), BLUE)
    picture.paste(RED, (0, 0, 48, 32))
    return picture


def assert_is_flag(frames):
    (frame,) = frames
    assert (frame.mode, frame.size) == ("RGB", (96, 64))
    corners = [frame.getpixel(at) for at in ((8, 8), (88, 8), (8, 56), (88, 56))]
    np.testing.assert_allclose(corners, [RED, BLUE, BLUE, BLUE], atol=12)


def refusal_of(content):
    with pytest.raises(BadPost) as caught:
        decode(content, 6)
    return caught.value


@pytest.mark.parametrize("file_format", FORMATS)
def test_every_format_gives_the_same_picture(file_format):
    assert_is_flag(decode(encoded(flag(), file_format), 6))


@pytest.mark.parametrize("file_format", ["JPEG", "TIFF"])
def test_print_colours_are_converted(file_format):
    assert_is_flag(decode(encoded(flag().convert("CMYK"), file_format), 6))


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
def test_a_photo_is_turned_upright_once(file_format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = flag().transpose(Image.Transpose.ROTATE_90)
    assert_is_flag(decode(encoded(sideways, file_format, exif=exif.tobytes()), 6))


def test_sixteen_bit_greys_are_scaled_and_not_clipped():
    deep = Image.fromarray(np.full((8, 8), 0x4040, np.uint16))
    assert decode(encoded(deep), 6)[0].getpixel((0, 0)) == (64, 64, 64)


@pytest.mark.parametrize("ink", ["white", "black"])
def test_text_on_transparency_stays_visible(ink):
    (frame,) = decode(encoded(poster("HELLO", paper=(0, 0, 0, 0), ink=ink, mode="RGBA")), 6)
    darkest, lightest = frame.convert("L").getextrema()
    assert lightest - darkest > 200


@pytest.mark.parametrize("file_format", ["GIF", "PNG", "WEBP", "TIFF"])
def test_a_brief_frame_of_an_animation_is_kept(file_format):
    shades = [Image.new("RGB", (32, 32), (shade,) * 3) for shade in range(100, 160, 2)]
    shades[17] = Image.new("RGB", (32, 32), RED)
    frames = decode(animation(shades, file_format), 3)
    assert len(frames) == 3
    assert any(np.allclose(frame.getpixel((9, 9)), RED, atol=12) for frame in frames)


def test_a_photo_is_shrunk_and_a_long_screenshot_is_not():
    assert min(decode(encoded(Image.new("L", (4000, 3000)), "JPEG"), 6)[0].size) <= 1.1 * SHORT_SIDE
    assert decode(encoded(Image.new("L", (1080, 9000))), 6)[0].size == (1080, 9000)


def png_claiming(width, height):
    content = encoded(flag())
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


def test_a_file_over_a_limit_is_refused_before_it_is_decoded(monkeypatch):
    flicker = [Image.new("L", (1, 1), at % 2 * 255) for at in range(MAX_FRAMES + 1)]
    files = {
        "bytes": encoded(flag()) + bytes(MAX_IMAGE_BYTES),
        "9000 x 9000": png_claiming(9000, 9000),
        "pixels": png_claiming(100_000, 100_000),
        "on a side": png_claiming(40_000, 10),
        "frames": animation(flicker),
    }
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("it was decoded"))
    for limit, content in files.items():
        refusal = refusal_of(content)
        assert refusal.cause == "too_large"
        assert limit in refusal.detail


@pytest.mark.parametrize("file_format", FORMATS)
def test_a_file_cut_short_is_refused(file_format):
    noise = Image.frombytes("RGB", (64, 64), random.Random(0).randbytes(64 * 64 * 3))
    content = encoded(noise, file_format)
    assert refusal_of(content[: len(content) // 2]).cause == "bad_image"


@pytest.mark.parametrize("content", [b"", b"<svg></svg>", b"%!PS-Adobe-3.0 EPSF-3.0"])
def test_what_is_no_supported_image_is_refused(content):
    assert refusal_of(content).cause == "bad_image"
