import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedwarden.models.text.normalize import normalize


@pytest.mark.parametrize(
    "disguised",
    [
        "STUPID",
        "st\u200bup\u00adid",
        "s t u p i d",
        "s.t.u.p.i.d",
        "5tup1d",
        "stuрid",
        "𝕤𝕥𝕦𝕡𝕚𝕕",
        "ｓｔｕｐｉｄ",
        "ꜱᴛᴜᴘɪᴅ",
        "🆂🆃🆄🅿🅸🅳",
        "s\u0336t\u0336u\u0336p\u0336i\u0336d\u0336",
        "&#115;tupid",
        "@someone stupid https://example.org/x",
    ],
)
def test_a_disguised_word_is_revealed(disguised):
    assert normalize(f"so {disguised}") == "so stupid"


def test_latin_twins_in_a_russian_word_become_cyrillic():
    assert normalize("дуpaк") == "дурак"


@pytest.mark.parametrize(
    "text", ["in 2013 it cost $45", "the 1st mp3", "čas že teče", "déjà vu", "мой", "नमस्ते", "வணக்கம்"]
)
def test_numbers_and_other_scripts_are_left_alone(text):
    assert normalize(text) == text


def test_emoji_are_named_once_without_skin_tones():
    assert normalize("ok👍🏽👍") == "ok :thumbs up"


@given(st.text(st.characters()))
@settings(derandomize=True, max_examples=300, deadline=None)
def test_any_text_becomes_words_between_single_spaces(text):
    form = normalize(text)
    assert form.encode().decode() == " ".join(form.split())
