"""Posts in, rulings out. The stream, the command line and the library all decide through this."""

from collections.abc import Sequence
from pkgutil import resolve_name

from feedwarden.engines.contract import Engine
from feedwarden.errors import BadPost
from feedwarden.events.post import KINDS, Kind, Post
from feedwarden.pipelines.contract import Pipeline
from feedwarden.policy.reading import load_policy
from feedwarden.policy.ruling import Ruling, rule_on
from feedwarden.settings import Settings

__all__ = ["Decider", "Ruling"]

_PIPELINES: dict[Kind, str] = {
    "comment": "feedwarden.pipelines.comment:CommentPipeline",
    "headline": "feedwarden.pipelines.headline:HeadlinePipeline",
    "image": "feedwarden.pipelines.image:ImagePipeline",
}


class Decider:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self.policy = load_policy(settings.decisions.policy)
        self._engine = engine
        self._settings = settings
        self._pipelines: dict[Kind, Pipeline] = {}

    async def decide(self, posts: Sequence[Post]) -> list[Ruling | BadPost]:
        """One outcome per post, of any kind, in order. Raises `Outage`."""
        outcomes: dict[int, Ruling | BadPost] = {}
        for kind in KINDS:
            rows = [row for row, post in enumerate(posts) if post.kind == kind]
            if not rows:
                continue
            assessments = await self._pipeline(kind).assess([posts[row] for row in rows])
            for row, found in zip(rows, assessments, strict=True):
                outcomes[row] = (
                    found
                    if isinstance(found, BadPost)
                    else rule_on(posts[row], found, self.policy, self._settings.decisions)
                )
        return [outcomes[row] for row in range(len(posts))]

    async def close(self) -> None:
        """Leaves the engine open: it belongs to the caller."""
        for pipeline in self._pipelines.values():
            await pipeline.close()

    def _pipeline(self, kind: Kind) -> Pipeline:
        if kind not in self._pipelines:
            self._pipelines[kind] = resolve_name(_PIPELINES[kind])(self._engine, self._settings)
        return self._pipelines[kind]
