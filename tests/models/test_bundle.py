import json

import pytest

from feedwarden.errors import SetupError
from feedwarden.models.bundle import MANIFEST, bundle_version, read_manifest, shipped_bundle


@pytest.mark.parametrize(
    ("models", "megabytes"), [(["comment"], 40), (["image"], 15), (["headline", "comet"], 25)]
)
def test_shipped_bundles_are_readable_within_their_size_and_hold_no_pickle(models, megabytes):
    files = [path for model in models for path in shipped_bundle(model).rglob("*.*")]
    assert sum(path.stat().st_size for path in files) <= megabytes * 1e6
    assert not {path.suffix for path in files} & {".pkl", ".pickle", ".pt", ".bin", ".joblib"}
    assert all(read_manifest(shipped_bundle(model), model, dict).quality for model in models)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"format": 2, "model": "comment"}, "has format 2"),
        ({"format": 1, "model": "image"}, "is a bundle for `image`"),
        ({"format": 1, "model": "comment"}, "not a readable bundle"),
    ],
)
def test_a_wrong_bundle_is_refused_with_the_reason(tmp_path, header, message):
    (tmp_path / MANIFEST).write_text(json.dumps(header))
    with pytest.raises(SetupError, match=message):
        read_manifest(tmp_path, "comment", dict)


def test_the_version_follows_the_weights_and_not_hidden_files(tmp_path):
    (tmp_path / "weights").write_text("1")
    before = bundle_version(tmp_path, "comment")
    (tmp_path / ".DS_Store").write_text("x")
    assert bundle_version(tmp_path, "comment") == before
    (tmp_path / "weights").write_text("2")
    assert bundle_version(tmp_path, "comment") != before
