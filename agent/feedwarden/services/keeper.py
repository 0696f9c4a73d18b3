"""Run one command for as long as the process that asked for it lives.

Standard input is a pipe from that process, which the kernel closes however it ends, `kill -9`
included. This file is run as a script with no site packages, so it imports only the standard
library.
"""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

GRACE_SECONDS = 10
SHARED_MEMORY = Path("/dev/shm")


def _stop(child: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGCONT)
    child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(GRACE_SECONDS)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def keep(command: list[str], shared_memory: str | None, scratch: str | None) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    child = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=sys.stderr, start_new_session=True
    )
    orphaned = False
    try:
        os.write(1, b"%d\n" % child.pid)
        while child.poll() is None:
            if select.select([0], [], [], 0.1)[0]:
                orphaned = not os.read(0, 1)
                break
    finally:
        _stop(child)
        for region in SHARED_MEMORY.glob(f"{shared_memory}*") if shared_memory else ():
            region.unlink(missing_ok=True)
        if orphaned and scratch:
            shutil.rmtree(scratch, ignore_errors=True)
    return child.returncode if child.returncode >= 0 else 128 - child.returncode


if __name__ == "__main__":
    sys.exit(keep(**json.loads(sys.argv[1])))
