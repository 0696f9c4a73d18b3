import pytest
from PIL import Image, ImageFont

from feedwarden.errors import SetupError
from feedwarden.models.contract import Hardware
from feedwarden.models.image.ocr.reader import TextReader
from feedwarden.models.image.ocr.recognition import Recogniser
from feedwarden.services.programs import conda_prefix
from feedwarden.settings.images import ImageSettings
from tests.fixtures.pictures import poster

WORDS = "Bring your own cake"


@pytest.fixture(scope="module")
def reader():
    return TextReader(ImageSettings(), Hardware())


@pytest.fixture(scope="module")
def many_scripts():
    folder = conda_prefix("font-ttf-dejavu-sans-mono")
    return ImageFont.truetype(next(folder.rglob("DejaVuSans.ttf")), 32)


@pytest.mark.parametrize("angle", [0, 15, 90, 180, 270])
def test_text_is_read_at_any_angle(reader, angle):
    turned = poster(WORDS).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert reader.read([turned]) == (WORDS, False)


def test_small_print_is_read_all_along_a_long_screenshot(reader):
    screenshot, lines = Image.new("RGB", (720, 4400), "white"), []
    for top in (50, 1370, 2790, 4300):
        lines.append(f"Message number {top}")
        screenshot.paste(poster(lines[-1], (400, 40), font=ImageFont.load_default(20)), (0, top))
    assert reader.read([screenshot]) == (" ".join(lines), False)


def test_a_line_is_given_once_however_many_frames_show_it(reader):
    frames = [poster(WORDS), poster(WORDS), poster("on Saturday")]
    assert reader.read(frames).text == f"{WORDS} on Saturday"


def test_a_picture_without_text_skips_recognition(reader, monkeypatch):
    monkeypatch.setattr(Recogniser, "read", lambda *_: pytest.fail("recognition ran"))
    assert reader.read([Image.linear_gradient("L").convert("RGB")]) == ("", False)


@pytest.mark.parametrize("text", ["Сегодня хорошая погода", "ВСЕМ ХОРОШЕГО ВЕЧЕРА"])
def test_cyrillic_is_read(reader, many_scripts, text):
    assert reader.read([poster(text, (640, 200), font=many_scripts)]) == (text, False)


def test_a_script_that_no_reader_knows_is_reported(reader, many_scripts):
    assert reader.read([poster("დღეს კარგი ამინდია", font=many_scripts)]).unread


def test_a_tesseract_without_the_languages_is_named(tmp_path):
    program = tmp_path / "tesseract"
    program.write_text("#!/bin/sh\necho eng rus hin kan mal\n")
    program.chmod(0o755)
    with pytest.raises(SetupError, match="lacks the languages tam"):
        TextReader(ImageSettings(tesseract=program), Hardware())
