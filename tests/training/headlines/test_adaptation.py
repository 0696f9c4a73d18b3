import pytest

from feedwarden import Moderator, Settings
from feedwarden.errors import SetupError
from feedwarden.models.bundle import shipped_bundle
from feedwarden_training.headlines.adaptation import adapt
from tests.training.headlines.conftest import invented

SHIPPED = shipped_bundle("headline")


def labels_file(folder, rows):
    lines = ["Text,Polarity", *(f"{row['text']},{row['label']}" for row in rows), "Bad row,upward"]
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder / "labels.csv"


def test_a_feeds_own_words_are_learnt_and_served(tmp_path, caplog):
    out = tmp_path / "bundle"
    before, after = adapt(
        SHIPPED, labels_file(tmp_path, invented(120, 1)), out, Settings()
    ).values()
    assert before < 0.6 < 0.9 < after
    assert "line 122" in caplog.text

    fresh = invented(9, 2)
    with Moderator(Settings(models={"bundles": {"headline": out}})) as moderator:
        decisions = moderator.assess([row | {"id": "1", "kind": "headline"} for row in fresh])
    scores = [each.scores["polarity"] for each in decisions]
    assert [max(each, key=each.get) for each in scores] == [row["label"] for row in fresh]


def test_too_few_rows_and_overwriting_the_start_are_refused(tmp_path):
    labels = labels_file(tmp_path, invented(9, 1))
    with pytest.raises(SetupError, match="9 distinct headlines"):
        adapt(SHIPPED, labels, tmp_path / "bundle", Settings())
    with pytest.raises(SetupError, match="--out must differ"):
        adapt(tmp_path, labels, tmp_path, Settings())
