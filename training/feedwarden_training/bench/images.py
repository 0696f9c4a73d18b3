"""Images from bytes to a decision."""

import base64
from pathlib import Path

from feedwarden import Moderator, Settings
from feedwarden.models.contract import Hardware
from feedwarden_training.bench import feeds
from feedwarden_training.bench.timing import Comparison, rounds_of, seconds_each
from feedwarden_training.images.peer import PaperStack


def compare(data: Path, settings: Settings, count: int, rounds: int) -> list[Comparison]:
    peer, timed = PaperStack(Hardware.of(settings)), []
    with Moderator(settings) as moderator:
        for part in rounds_of(feeds.images(data, count * (rounds + 1)), rounds + 1):
            files = [base64.b64decode((post.image or "").partition(",")[2]) for post in part]
            timed.append((seconds_each(moderator.assess, part), seconds_each(peer, files)))
    return [Comparison("images, library", "the paper's stack", *zip(*timed[1:], strict=True))]
