import base64
import io

from PIL import Image

from feedwarden import Moderator, Settings
from feedwarden.events.dead_letter import DeadLetter
from feedwarden.events.post import as_post
from feedwarden.inputs.posts import LabelledPost
from feedwarden_training.reports.scoring import SHOWN_CHARS, score_rows
from tests.fixtures.cases import decision
from tests.fixtures.pictures import encoded, image_post, poster


def test_a_case_keeps_a_thumbnail_and_an_excerpt_and_a_refusal_keeps_its_line(monkeypatch):
    outcomes = {
        "good": decision(0.9, kind="image", text="x" * 5000),
        "bad": DeadLetter(post_id="bad", cause="bad_image", detail="damaged"),
    }
    monkeypatch.setattr(Moderator, "assess", lambda _, posts: [outcomes[each.id] for each in posts])
    rows = [
        LabelledPost(as_post(image_post(content, id=name)), {"hate": "hate"}, line)
        for line, name, content in ((4, "bad", b"junk"), (7, "good", encoded(poster())))
    ]
    [case], faults = score_rows(rows, Settings(), None)
    assert faults == ["line 4: bad_image: damaged"]
    assert (case.line, len(case.text)) == (7, SHOWN_CHARS + 1)
    assert Image.open(io.BytesIO(base64.b64decode(case.thumbnail.split(",")[1]))).size == (200, 83)
