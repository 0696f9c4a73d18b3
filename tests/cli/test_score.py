import json
import os
import subprocess
import sys

import pytest

SCORE = [sys.executable, "-m", "feedwarden", "score"]


def score(*arguments, **options):
    return subprocess.run([*SCORE, *arguments], capture_output=True, text=True, **options)


def test_after_the_first_run_it_answers_offline_as_the_library_does(moderator):
    [expected] = moderator.assess([{"id": 1, "text": "Thank you!"}])
    done = score("--text", "Thank you!", env=os.environ | {"HF_HUB_OFFLINE": "1"})
    decision = json.loads(done.stdout)
    assert (decision["id"], decision["scores"]) == (expected.id, expected.scores)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_bad_row_is_reported_with_its_line_and_the_rest_go_on():
    done = score("-", input='{"id": "a", "text": "hi"}\n{"id": \n{"id": "c", "text": "yo"}\n')
    assert [json.loads(line)["post_id"] for line in done.stdout.splitlines()] == ["a", "c"]
    assert "line 2" in done.stderr
    assert done.returncode == 1


def test_a_post_on_a_pipe_is_answered_before_the_next_arrives():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*SCORE, "-"], bufsize=0, **pipes) as process:
        for post_id in "ab":
            process.stdin.write(json.dumps({"id": post_id, "text": "hi"}).encode() + b"\n")
            assert json.loads(process.stdout.readline())["post_id"] == post_id


@pytest.mark.parametrize(
    ("arguments", "message"), [((), "give a file"), (("absent.csv",), "absent.csv")]
)
def test_a_mistake_gets_one_line(arguments, message):
    done = score(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
