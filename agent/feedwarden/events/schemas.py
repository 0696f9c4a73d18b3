"""JSON Schemas of the records, for producers and consumers in other languages."""

import msgspec

from feedwarden.events.alert import Alert
from feedwarden.events.dead_letter import DeadLetter
from feedwarden.events.decision import Decision
from feedwarden.events.post import KINDS, MAX_NAME_CHARS, MAX_TEXT_CHARS, WirePost

RECORDS = {"post": WirePost, "decision": Decision, "alert": Alert, "dead-letter": DeadLetter}


def schema_text(record: str) -> str:
    schema = msgspec.json.schema(RECORDS[record])
    if record == "post":
        # The reader checks these itself, so that each gets its own cause in a dead letter.
        post = schema["$defs"]["WirePost"]
        post["properties"]["kind"] = {"enum": [*KINDS, None]}
        post["properties"]["text"]["maxLength"] = MAX_TEXT_CHARS
        post["properties"]["id"] |= {"minLength": 1, "maxLength": MAX_NAME_CHARS}
        post["anyOf"] = [{"required": ["text"]}, {"required": ["image"]}]
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
    return msgspec.json.format(msgspec.json.encode(schema)).decode() + "\n"
