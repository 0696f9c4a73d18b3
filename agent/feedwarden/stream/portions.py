"""Deciding posts however long Triton is away, and however slow it is."""

import sys
from collections.abc import Sequence

from feedwarden.errors import BadPost, Outage
from feedwarden.events.post import Kind, Post
from feedwarden.pipelines.decider import Decider, Ruling
from feedwarden.stream.outages import Outages, Wait


class Portions:
    """A failed call halves the number of posts in a call, and one that succeeds adds a post.

    A call that is too large to finish within `triton.timeout` would otherwise fail for ever.
    """

    def __init__(self, kind: Kind, decider: Decider, outages: Outages) -> None:
        self._subject = f"assessing {kind}s"
        self._decider = decider
        self._outages = outages
        self._most = sys.maxsize

    async def decide(self, posts: Sequence[Post]) -> list[Ruling | BadPost]:
        rulings: list[Ruling | BadPost] = []
        with Wait(self._outages, "triton", self._subject) as wait:
            while portion := posts[len(rulings) : len(rulings) + self._most]:
                try:
                    rulings += await self._decider.decide(portion)
                except Outage as outage:
                    self._most = max(1, len(portion) // 2)
                    await wait.pause(str(outage))
                else:
                    self._most += 1
                    wait.end()
        return rulings
