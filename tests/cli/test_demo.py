import json
import subprocess
import sys

import pytest

from feedwarden import Post
from feedwarden.demo.feed import built_in_feed


@pytest.mark.skipif(sys.platform != "linux", reason="Triton runs only on Linux")
def test_every_post_crosses_the_real_services_and_gets_the_librarys_decision(moderator):
    command = [sys.executable, "-m", "feedwarden", "demo"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    streamed = {each["post_id"]: each for each in map(json.loads, done.stdout.splitlines())}
    expected = moderator.assess(row for row in built_in_feed() if isinstance(row, Post))
    assert len(streamed) == len(expected)
    for decision in expected:
        found = streamed[decision.post_id]
        assert (found["id"], found["action"]) == (decision.id, decision.action)
        for task, scores in decision.scores.items():
            assert found["scores"][task] == pytest.approx(scores, abs=0.01)
    assert {each.kind for each in expected} == {"comment", "headline", "image"}
    assert {each.action for each in expected} >= {"allow", "alert", "not_assessed"}
    assert done.stderr.count("dead letter") == 1
