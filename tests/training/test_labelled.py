from feedwarden import Settings
from feedwarden_training.labelled import labelled_posts


def test_training_reports_a_bad_row_and_goes_on(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("text,label\nprivate words,maybe\nfine,0\n")
    [row] = labelled_posts(tmp_path / "a.csv", Settings(), "comment", "hate")
    assert (row.post.text, row.labels) == ("fine", {"hate": "not_hate"})
    assert "line 2" in caplog.text
    assert "private" not in caplog.text
