import json
from pathlib import Path

import jsonschema
import msgspec
import pytest

from feedwarden.events.dead_letter import DeadLetter, Source
from feedwarden.events.schemas import RECORDS, schema_text
from tests.fixtures.rulings import POST, ruling

PUBLISHED = Path(__file__).parents[2] / "docs" / "schemas"
EXAMPLES = {
    "post": POST,
    "decision": ruling(1.0).decision,
    "alert": ruling(1.0).alerts[0][1],
    "dead-letter": DeadLetter(
        post_id=None, cause="malformed", detail="", source=Source("t", 0, 1), value=b"\xff", size=1
    ),
}


@pytest.mark.parametrize("record", RECORDS)
def test_the_published_schema_is_current_and_tells_good_records_from_bad(record):
    assert (PUBLISHED / f"{record}.json").read_text() == schema_text(record), "run `make docs`"
    validator = jsonschema.Draft202012Validator(json.loads(schema_text(record)))
    example = json.loads(msgspec.json.encode(EXAMPLES[record]))
    validator.validate(example)
    assert not validator.is_valid(example | {"version": 2})
    assert not validator.is_valid({})
