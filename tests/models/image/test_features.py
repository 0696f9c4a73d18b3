import pytest

from feedwarden.models.image.features import (
    WORDS,
    syntactic_features,
    tabular_blocks,
    without_watermarks,
)


def test_the_syntactic_features_are_the_papers_33():
    features = syntactic_features("NO war!! 1")
    assert len(features) == 33
    assert features[:7] == pytest.approx([3, 10, 0.2, 0.1, 0.2, 0.2, 0.2])
    assert (features[19], features[32]) == (2, 0.3)
    assert not any(syntactic_features(""))


@pytest.mark.parametrize("mark", ["imgflip.com", "imgfip.con", "made with mematic", "9gag.com"])
def test_a_watermark_is_no_feature(mark):
    assert without_watermarks(f"nice day {mark}") == "nice day"


def test_words_are_counted_in_runs_of_up_to_three():
    assert tabular_blocks(["one two three four", ""])[WORDS].sum(axis=1).tolist() == [9, 0]
