from feedwarden.models.bundle import shipped_bundle
from feedwarden.models.language.detector import LanguageDetector
from feedwarden_training.language.evaluation import mixing, written_pairs


def test_the_shipped_detector_finds_mixing_in_every_pair():
    detector = LanguageDetector(shipped_bundle("comment") / "language")
    rows = list(mixing(detector, written_pairs("test")))
    assert [row[0] for row in rows] == ["hi", "ta", "sl", "fr", "ru"]
    for code, mixed, single, precision, recall in rows:
        assert mixed == single, code
        assert precision >= 0.9, code
        assert recall >= 0.8, code
