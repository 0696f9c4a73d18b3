"""A seeded feed in which the right outcome of every post is known."""

import base64
import random
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from feedwarden.events.post import Kind, Post


@dataclass
class Expected:
    """Post ids. A record too broken to have one is named by its content."""

    decided: set[str] = field(default_factory=set)
    alerted: set[str] = field(default_factory=set)
    dead_lettered: set[str] = field(default_factory=set)


def image_post(post_id: str, content: bytes) -> Post:
    return Post(
        post_id, "image", image="data:image/png;base64," + base64.b64encode(content).decode()
    )


class Feed:
    """Mostly comments, with headlines, images, raids, broken records and model-breaking posts."""

    def __init__(self, seed: int) -> None:
        self.expected = Expected()
        self._random = random.Random(seed)
        self._count = 0

    def take(self, count: int) -> Iterator[Post | bytes]:
        for _ in range(count):
            self._count += 1
            yield self._next(f"post-{self._count}")

    def _next(self, name: str) -> Post | bytes:
        draw, expected = self._random.random(), self.expected
        if draw < 0.002:
            expected.dead_lettered.add(name)
            return self._bad(name)
        expected.decided.add(name)
        if draw < 0.012:
            expected.alerted.add(name)
            raid = self._count // 5000 if draw < 0.010 else name
            return Post(name, "comment", f"[hate] {raid}")
        if draw < 0.017:
            size = 2**20 if draw < 0.0122 else 20_000
            return image_post(name, self._random.randbytes(size).replace(b"[", b"("))
        kind: Kind = "headline" if draw < 0.07 else "comment"
        return Post(name, kind, f"Ordinary words about number {self._random.random()}")

    def _bad(self, name: str) -> Post | bytes:
        draw = self._random.random()
        if draw < 0.1:
            return Post(name, "comment", f"{'[crash]' if draw < 0.01 else '[raise]'} {name}")
        if draw < 0.4:
            return name.encode()
        fault = {"kind": "video"} if draw < 0.7 else {"text": [1]}
        return msgspec.json.encode({"id": name, **fault})
