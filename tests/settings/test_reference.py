from pathlib import Path

from feedwarden.settings.reference import reference


def test_the_published_reference_is_current_and_explains_every_key():
    page = Path(__file__).parents[2] / "docs" / "settings.md"
    assert page.read_text("utf-8") == reference(), "run `make docs`"
    assert [line for line in reference().splitlines() if line.endswith("|  |")] == []
