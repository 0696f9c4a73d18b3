import dataclasses

import pytest

from feedwarden import Settings
from feedwarden.errors import SetupError
from feedwarden_training.images.adaptation import adapt, read_examples


def test_a_feeds_own_rules_are_learned(bundle, examples, read_by, tmp_path):
    lenient = [
        dataclasses.replace(each, labels={"hate": "not_hate"})
        if "bears" in each.transcript
        else each
        for each in examples
        if each.image
    ]
    quality = adapt(bundle, lenient * 2, tmp_path, Settings())
    assert quality["own.hate.f1.after"] > quality["own.hate.f1.before"] + 0.1
    found = [each["hate"] for each in read_by(tmp_path, examples[:4])]
    assert found == ["hate", "hate", "not_hate", "not_hate"]


def test_too_few_labels_are_refused_before_anything_is_written(bundle, examples, tmp_path):
    with pytest.raises(SetupError, match="training needs 50"):
        adapt(bundle, examples[:10], tmp_path / "out", Settings())
    assert not (tmp_path / "out").exists()


def test_a_folder_per_label_is_read_without_its_reposts_and_broken_files(examples, tmp_path):
    first, second = (each.image for each in examples[:2])
    files = {"hate/a": first, "hate/b": first, "not_hate/c": second, "not_hate/d": second[:50]}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.png").write_bytes(content)
    read = [(each.image, each.labels["hate"]) for each in read_examples(tmp_path, Settings())]
    assert read == [(first, "hate"), (second, "not_hate")]
