import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedwarden.models.comment.sounds import with_sounds
from feedwarden.models.text.normalize import normalize


@pytest.mark.parametrize(
    "spellings", [("padam", "patam", "padham", "படம்"), ("bahut", "bhut", "बहुत"), ("acha", "achha")]
)
def test_the_spellings_of_a_word_share_one_sound(spellings):
    assert len({with_sounds(each).split()[1] for each in spellings}) == 1


@given(st.text())
@settings(derandomize=True, deadline=None)
def test_the_text_is_kept_and_words_stay_one_space_apart(raw):
    text = normalize(raw)
    both = with_sounds(text)
    assert both.startswith(text)
    assert both == " ".join(both.split())
