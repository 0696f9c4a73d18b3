import signal
import subprocess
import sys
from pathlib import Path

import pytest

from feedwarden.errors import SetupError
from feedwarden.services.process import Process, run
from tests.fixtures.waiting import eventually

OWNER = """
import time
from feedwarden.services.redis import Redis
with Redis() as redis:
    print(redis.process.pid, redis.folder, flush=True)
    time.sleep(600)
"""


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_server_or_data_outlives_its_owner(number):
    # A shell's background jobs inherit an ignored SIGINT.
    script = f"import signal; signal.signal(2, signal.default_int_handler)\n{OWNER}"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as owner:
        pid, folder = owner.stdout.readline().decode().strip().split(maxsplit=1)
        assert alive(pid)
        owner.send_signal(number)
    eventually(lambda: not alive(pid) and not Path(folder).exists())


def test_stopping_also_ends_what_the_command_started(tmp_path):
    process = Process(["sh", "-c", "sleep 600 & echo $!; wait"], tmp_path / "log")
    grandchild = eventually(process.output).strip()
    process.stop()
    assert not process.running
    eventually(lambda: not alive(grandchild))


def test_a_failed_command_is_reported_with_its_output():
    with pytest.raises(SetupError, match=r"(?s)cannot greet.*no voice"):
        run(["sh", "-c", "echo no voice; exit 3"], "greet")


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"cannot run .*absent"):
        run([tmp_path / "absent"], "greet")
