import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from feedwarden.events.decision import Decision
from feedwarden.inputs.decision_table import DecisionTable


def written(text):
    decision = Decision(
        id="d",
        post_id=text,
        kind="comment",
        action="review",
        reasons=["rule"],
        language="sl",
        code_mixed=False,
        labels={"hate": "hate"},
        scores={"hate": {"hate": 0.75, "not_hate": 0.25}},
        model="m",
        policy="p",
        meta=text,
        text=text,
    )
    file = io.StringIO(newline="")
    DecisionTable(file).write(decision)
    return file.getvalue()


def test_ordinary_text_and_scores_are_written_as_they_are():
    content = written('č, "a" - b\nc')
    [row] = csv.DictReader(io.StringIO(content.removeprefix("\ufeff"), newline=""))
    assert content[0] == "\ufeff"
    assert (row["text"], row["action"], row["p_hate"]) == ('č, "a" - b\nc', "review", "0.75")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(text=st.text('=+-@;,\t\r\n" a', min_size=1, max_size=8), separator=st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whatever_separator_the_spreadsheet_uses(text, separator):
    rows = csv.reader(io.StringIO(written(text), newline=""), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]
