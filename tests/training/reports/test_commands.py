import json
import shutil

import pytest
from typer.testing import CliRunner

from feedwarden.errors import SetupError
from feedwarden.models.bundle import shipped_bundle
from feedwarden.policy.reading import load_policy
from feedwarden_training.reports.commands import evaluate

LABELLED = """Moderators' sample
Text;Offensive
Thank you, that was a lovely evening;0
You are a worthless idiot and everyone hates you;1
no label here;
"""
STRICT = """version = 1
name = "strict"
rules = [{name = "all", action = "review", task = "offensive", min_score = 0}]
"""


def run(*arguments):
    return CliRunner().invoke(evaluate, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sample.csv").write_text(LABELLED)
    return tmp_path / "sample.csv"


def test_a_candidate_is_compared_and_a_bad_row_is_reported(file, tmp_path):
    bundle = shutil.copytree(shipped_bundle("comment"), tmp_path / "candidate")
    manifest = json.loads((bundle / "manifest.json").read_text())
    manifest["languages"]["offensive"].remove("en")
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    (tmp_path / "strict.toml").write_text(STRICT)
    candidate = ("--candidate-bundle", bundle, "--candidate-policy", "strict.toml")
    done = run(file, *candidate, "--policy-out", "proposed.toml")
    assert done.exit_code == 1
    assert "line 5: malformed: no label" in done.stderr
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "From allow to review: 1" in page
    assert "Thank you, that was a lovely evening" in page
    assert "language_not_measured:offensive" in page
    assert load_policy(tmp_path / "proposed.toml").name == "strict"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--out", "sample.csv"), "would be overwritten"),
        (("--out", "absent/report.html"), "no folder"),
        (("--candidate-bundle", "."), "not a readable bundle"),
        (("--kind", "image"), "no labelled post"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(file, arguments, message):
    with pytest.raises(SetupError, match=message):
        run(file, *arguments)
    assert [*file.parent.iterdir()] == [file]
    assert file.read_text() == LABELLED
