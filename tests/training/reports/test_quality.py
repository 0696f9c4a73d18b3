import pytest

from feedwarden_training.reports import quality
from tests.fixtures.cases import case

CASES = [
    *(case(True, 0.9), case(True, 0.8), case(True, 0.2)),
    *(case(False, 0.1), case(False, 0.1, code_mixed=True), case(False, 0.7, language="sl")),
    case(True, 0.05, language="de", labelled=False),
]


def test_figures_are_by_language_and_count_posts_with_no_label_apart():
    rows = {row.group: row for row in quality.by_language(CASES, "hate")}
    assert list(rows) == ["All", "en", "de", "sl", "Code-mixed", "Not code-mixed"]
    total, english, german = rows["All"], rows["en"], rows["de"]
    assert (total.posts, total.unlabelled) == (7, 1)
    assert (total.precision, total.recall, total.macro_f1) == pytest.approx([2 / 3] * 3)
    assert total.average_precision == pytest.approx((1 + 1 + 3 / 4 + 4 / 7) / 4)
    assert (english.precision, english.accuracy, english.macro_f1) == pytest.approx((1, 0.8, 0.8))
    assert english.calibration_error == pytest.approx((0.1 + 0.2 + 0.8 + 0.1 + 0.1) / 5)
    assert total.forced_f1 == pytest.approx(4 / 7)
    assert (german.macro_f1, german.average_precision) == (None, None)


def test_the_confusion_matrix_holds_every_post():
    counts = quality.confusion(CASES, "hate")
    assert (counts["hate", "not_hate"], counts["hate", None], counts.total()) == (1, 1, 7)


def test_the_curve_runs_from_flagging_all_to_flagging_the_surest():
    [curve] = quality.precision_recall(CASES, "hate")
    assert (curve.points[0], curve.points[-1]) == ((1, 4 / 7), (1 / 4, 1))


def test_the_worst_errors_come_first():
    errors = quality.worst_errors(CASES, "hate")
    assert [score for _, score in errors["hate"]] == [0.05, 0.2]
    assert [each.decision.language for each, _ in errors["not_hate"]] == ["sl"]
