import sys
from pathlib import Path
from zipfile import ZipFile

from feedwarden.models.catalog import MODEL_NAMES

PLACES = {
    "agent/feedwarden": "feedwarden",
    "training/feedwarden_training": "feedwarden_training",
    "model_repo": "feedwarden/model_repo",
}


def test_the_wheel_holds_every_source_file_and_bundle(pytestconfig, output_of, tmp_path):
    root = pytestconfig.rootpath
    output_of(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, root)
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {Path(entry.filename): entry.file_size for entry in wheel.infolist()}
    sources = {
        place / file.relative_to(root / folder): file.stat().st_size
        for folder, place in PLACES.items()
        for file in (root / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert dict(sources.items() - packed.items()) == {}
    assert {file.parent.name for file in packed if file.name == "config.pbtxt"} == set(MODEL_NAMES)
