import pytest

from feedwarden.inputs.posts import read_labelled


@pytest.mark.parametrize(
    ("columns", "cells", "task", "labels"),
    [
        ("Label", "Not Offensive", None, {"offensive": "not_offensive"}),
        ("label", "non-hateful", None, {"hate": "not_hate"}),
        ("label", "1", "hate", {"hate": "hate"}),
        ("label;task", "0,0;offensive", "hate", {"offensive": "not_offensive"}),
        ("hate;offensive", "FALSE;1.00E+00", None, {"hate": "not_hate", "offensive": "offensive"}),
        ("hate;sentiment", "NA;Negative", None, {"sentiment": "negative"}),
    ],
)
def test_labels_are_read_as_people_write_them(read, columns, cells, task, labels):
    [row] = read("a.csv", f"text;{columns}\nhi;{cells}\n", read_labelled, (None, task))
    assert (row.labels, row.line) == (labels, 2)


@pytest.mark.parametrize(
    ("column", "cell", "task", "cause"),
    [
        ("label", "1", None, "--task"),
        ("label", "positive", "hate", "`hate` must be one of"),
        ("label", "left", None, "a comment has no `polarity`"),
        ("hate", "-1", None, "`hate` must be one of"),
        ("hate", "0.5", None, "`hate` must be one of"),
        ("sentiment", "1", None, "`sentiment` must be one of"),
        ("hate", "", None, "no label"),
    ],
)
def test_a_doubtful_label_is_a_bad_row(read, column, cell, task, cause):
    [row] = read("a.csv", f"text,{column}\nhi,{cell}\n", read_labelled, (None, task))
    assert cause in row.detail


def test_another_column_can_stand_for_the_label(read):
    [row] = read("a.csv", "text,Verdict\nhi,yes\n", read_labelled, (None, "hate"), label="verdict")
    assert row.labels == {"hate": "hate"}
