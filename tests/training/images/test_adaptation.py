import dataclasses

import pytest

from feedwarden import Settings
from feedwarden.errors import SetupError
from feedwarden.models.contract import Hardware
from feedwarden.models.image.model import ImageModel
from feedwarden.models.image.spec import ImageItem
from feedwarden_training.images.adaptation import adapt, read_examples


def test_a_feeds_own_slang_is_learned(bundle, examples, tmp_path):
    harmless = [each for each in examples if each.labels["hate"] == "not_hate"]
    slang = [
        dataclasses.replace(each, labels={"hate": "hate"}, transcript="the grelbs")
        for each in harmless
    ]
    quality = adapt(bundle, (harmless + slang) * 4, tmp_path, Settings())
    assert quality["own.hate.f1.after"] > quality["own.hate.f1.before"] + 0.2
    items = [ImageItem(harmless[0].image, text) for text in ("the grelbs", "the lambs")]
    results = ImageModel(tmp_path, Settings(), Hardware()).predict(items)
    assert [each.labels["hate"] for each in results] == ["hate", "not_hate"]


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
