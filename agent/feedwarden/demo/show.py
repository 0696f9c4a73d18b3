"""Start the services and a worker, stream a feed through them, and stop everything."""

import asyncio
import sys
import time
from collections.abc import Iterable, Iterator

import msgspec
from rich.live import Live

from feedwarden.demo.replay import Replay
from feedwarden.demo.screen import Screen
from feedwarden.engines.opening import open_engine
from feedwarden.events.dead_letter import DeadLetter
from feedwarden.events.decision import Decision
from feedwarden.events.post import Post
from feedwarden.inputs.posts import BadRow
from feedwarden.read_ahead import read_ahead
from feedwarden.services.progress import console
from feedwarden.services.stack import Stack
from feedwarden.settings import Settings
from feedwarden.stream.command import run_command
from feedwarden.stream.worker import Worker

PACE_SECONDS = 0.35
ALERT_SECONDS = 1.0
_NO_WRAP, _WRAP = "\x1b[?7l", "\x1b[?7h"
Rows = Iterable[Post | BadRow]


def show(rows: Rows, settings: Settings, paced: bool) -> int:
    """Gives the number of dead letters. `paced` sends slowly enough for a person to follow."""
    quick_alerts = settings.worker.model_copy(update={"alert_interval": ALERT_SECONDS})
    settings = settings.model_copy(update={"worker": quick_alerts})
    if sys.stdout.isatty():
        # The screen shows what was read in an image.
        settings.decisions = settings.decisions.model_copy(update={"include_text": True})
    with Stack(settings) as stack:
        batches = _paced(rows) if paced else read_ahead(rows, lambda row: row.size, 512, 2**22)
        return run_command(_stream(batches, stack))


def _paced(rows: Rows) -> Iterator[list[Post | BadRow]]:
    for row in rows:
        yield [row]
        time.sleep(PACE_SECONDS)


async def _stream(batches: Iterable[list[Post | BadRow]], stack: Stack) -> int:
    engine = open_engine(stack.settings, remote=True)
    try:
        async with Worker(stack.settings, engine) as worker:
            present = _on_screen if sys.stdout.isatty() else _as_lines
            shown = asyncio.create_task(present(batches, stack))
            tasks = [shown, asyncio.create_task(worker.wait()), asyncio.create_task(_guard(stack))]
            try:
                done, _ = await asyncio.wait(tasks, return_when="FIRST_COMPLETED")
                await done.pop()
                return shown.result()
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
    finally:
        await engine.close()


async def _guard(stack: Stack) -> None:
    """The worker would wait for ever for a service that has died."""
    while True:
        stack.check()
        await asyncio.sleep(1)


async def _on_screen(batches: Iterable[list[Post | BadRow]], stack: Stack) -> int:
    screen = Screen("Kafka → Faust → Triton and Redis → Kafka. Ctrl-C stops everything.")
    replay = Replay(stack.settings, screen.add_outcome, screen.add_alert)
    running = asyncio.create_task(replay.run(batches, linger=ALERT_SECONDS + 0.5))
    try:
        # Terminals disagree on the width of Indic text, and a wrapped line would tear the screen.
        print(_NO_WRAP, end="")
        with Live(screen, auto_refresh=False) as live:
            while not (await asyncio.wait([running], timeout=0.2))[0]:
                live.refresh()
        await running
    finally:
        print(_WRAP, end="", flush=True)
        running.cancel()
    return replay.dead_letters


async def _as_lines(batches: Iterable[list[Post | BadRow]], stack: Stack) -> int:
    def write(outcome: Decision | DeadLetter, _text: str, _seconds: float | None) -> None:
        if isinstance(outcome, Decision):
            sys.stdout.buffer.write(msgspec.json.encode(outcome) + b"\n")
            sys.stdout.buffer.flush()
        else:
            console.print(
                f"dead letter, post {outcome.post_id!r}: {outcome.cause}: {outcome.detail}"
            )

    replay = Replay(stack.settings, write, lambda _alert: None)
    await replay.run(batches)
    return replay.dead_letters
