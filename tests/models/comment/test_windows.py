from hypothesis import given, settings
from hypothesis import strategies as st

from feedwarden.models.comment.windows import OPENING_CHARS, windows

filler = st.lists(
    st.sampled_from(["river", "garden.", "so!", "😀🎉🌍🚲", "ab" * 170, "лес,"]), max_size=200
)


@given(filler, filler)
@settings(derandomize=True, deadline=None)
def test_a_phrase_anywhere_is_whole_in_a_window_of_bounded_length(before, after):
    forms = [form for _, form in windows(" ".join([*before, "you utter fool", *after]))]
    assert any("you utter fool" in form for form in forms)
    assert max(map(len, forms)) <= OPENING_CHARS


def test_text_with_nothing_to_read_has_no_window():
    assert windows(" \u200b\n") == []
