import pytest

from feedwarden.errors import SetupError
from feedwarden.policy.reading import load_policy

POLICY = """version = 1
name = "mine"
[[rules]]
name = "first"
action = "review"
task = "hate"
min_score = 0.5
[[rules]]
name = "second"
action = "alert"
task = "offensive"
min_score = 0.9
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "policy.toml").write_bytes(text.encode(encoding))
        return load_policy(tmp_path / "policy.toml")

    return load


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.9", "90", r"<= 1.0 - at rule 2 min_score"),
        ('"alert"', '"ban"', r"'ban' - at rule 2 action"),
        ('"offensive"', '"spam"', r"task for kind comment must be one of .* at rule 2"),
        ('"offensive"', '"sentiment"', r"label must be one of negative, neutral, positive"),
        ("0.9", "0.9\nlanguage = 'hi'", r"unknown field language - at rule 2"),
        ("0.9", "0.9\nlanguages = ['Hindi']", r"at rule 2 languages"),
        ("0.9", "0.9\nkinds = ['image']", r"task for kind image must be one of"),
        ("0.5", "0.5\ntopic = 'legal'", r'needs action = "alert"'),
        ('"second"', '"first"', r"more than one rule is named first"),
        ("version = 1", "version = 2", r"version"),
        ('"mine"', "mine", r"line 2"),
    ],
)
def test_a_fault_is_named_with_its_place(load, old, new, message):
    with pytest.raises(SetupError, match=message):
        load(POLICY.replace(old, new))


def test_the_id_follows_the_rules_and_not_how_the_file_was_saved(load):
    plain = load(POLICY).id
    assert load("# note\r\n" + POLICY.replace("\n", "\r\n"), "utf-8-sig").id == plain
    assert load(POLICY.replace("0.9", "0.91")).id != plain


def test_by_default_sentiment_and_polarity_flag_nothing():
    assert not {rule.task for rule in load_policy().rules} & {"sentiment", "polarity"}
