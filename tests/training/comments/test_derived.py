import random

import pytest

from feedwarden_training.comments import hinglish
from feedwarden_training.comments.written import written_examples


@pytest.mark.parametrize("name", ["sentences", "contrasts"])
def test_every_template_is_filled_and_no_sentence_has_two_verdicts_on_hate(name):
    verdicts = {}
    for each in written_examples(random.Random(0), name):
        assert "{" not in each.text
        label = each.targets["hate"].label
        assert verdicts.setdefault(each.text, label) == label, each.text
    assert set(verdicts.values()) == {0, 1}


def test_switched_words_take_hindi_s_order(monkeypatch):
    words = {"with": ["saath"], "is": ["hai"], "not": ["nahi"], "friend": ["dost"]}
    monkeypatch.setattr(hinglish, "_hindi", lambda: words)
    monkeypatch.setattr(hinglish, "SWITCHED_SHARE", 1)
    switched = hinglish.switched("ravi is not with a friend.", random.Random(0))
    assert switched == "ravi dost saath nahi hai ."
