"""Send posts through a worker, and follow each to its decision or dead letter."""

import asyncio
import time
from collections.abc import Callable, Iterable

import msgspec

from feedwarden.events.alert import Alert
from feedwarden.events.dead_letter import DeadLetter
from feedwarden.events.decision import Decision
from feedwarden.events.post import MAX_POST_BYTES, Post
from feedwarden.inputs.posts import BadRow
from feedwarden.settings import Settings
from feedwarden.stream.sending import Sender
from feedwarden.stream.tailing import tail
from feedwarden.stream.topics import Topics

OnOutcome = Callable[[Decision | DeadLetter, str, float | None], None]
"""Gets an outcome, the start of its post's text, and the seconds since the post was sent."""
MOST_UNANSWERED = 4096
_KEPT_CHARS = 200


class Replay:
    """The topics must be new: every record in them is taken for an answer."""

    def __init__(
        self, settings: Settings, on_outcome: OnOutcome, on_alert: Callable[[Alert], None]
    ) -> None:
        self._settings = settings
        self._on_outcome = on_outcome
        self._on_alert = on_alert
        self._sent: dict[str | None, tuple[str, float]] = {}
        self.dead_letters = 0
        self._unanswered = 0
        self._answered = asyncio.Event()

    async def run(self, batches: Iterable[list[Post | BadRow]], linger: float = 0) -> None:
        """Return `linger` seconds after the last outcome. Taking a batch may block."""
        watching = asyncio.create_task(self._watch())
        sending = asyncio.create_task(self._send(batches, linger))
        try:
            done, _ = await asyncio.wait([watching, sending], return_when="FIRST_COMPLETED")
            await done.pop()
        finally:
            watching.cancel()
            sending.cancel()
            await asyncio.wait([watching, sending])

    async def _send(self, batches: Iterable[list[Post | BadRow]], linger: float) -> None:
        remaining = iter(batches)
        async with Sender(self._settings) as sender:
            while batch := await asyncio.to_thread(next, remaining, None):
                await self._until_unanswered(MOST_UNANSWERED)
                self._unanswered += len(batch)
                now = time.monotonic()
                posts = (each for each in batch if isinstance(each, Post))
                self._sent |= {post.id: (post.text[:_KEPT_CHARS], now) for post in posts}
                await sender.send(
                    each if isinstance(each, Post) else each.raw[: MAX_POST_BYTES + 1]
                    for each in batch
                )
        await self._until_unanswered(0)
        await asyncio.sleep(linger)

    async def _until_unanswered(self, most: int) -> None:
        while self._unanswered > most:
            self._answered.clear()
            await self._answered.wait()

    async def _watch(self) -> None:
        topics = Topics(self._settings)
        types = {topics.decisions: Decision, topics.dead_letters: DeadLetter, topics.alerts: Alert}
        decoders = {topic: msgspec.json.Decoder(each) for topic, each in types.items()}
        async with tail(self._settings.kafka, list(types)) as batches:
            async for records in batches:
                now = time.monotonic()
                for record in records:
                    event = decoders[record.topic].decode(record.value)
                    if isinstance(event, Alert):
                        self._on_alert(event)
                        continue
                    text, sent_at = self._sent.pop(event.post_id, ("", None))
                    self._on_outcome(event, text, sent_at and now - sent_at)
                    self._unanswered -= 1
                    self.dead_letters += isinstance(event, DeadLetter)
                self._answered.set()
