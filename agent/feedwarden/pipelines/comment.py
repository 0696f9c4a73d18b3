"""Comments need one model."""

from collections.abc import Sequence

from feedwarden.engines.contract import Engine
from feedwarden.errors import BadPost
from feedwarden.events.post import Post
from feedwarden.models.comment.spec import COMMENT, Comment
from feedwarden.models.contract import Refusal
from feedwarden.pipelines.contract import Assessment
from feedwarden.settings import Settings


class CommentPipeline:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine = engine

    async def assess(self, posts: Sequence[Post]) -> list[Assessment | BadPost]:
        answer = await self._engine.run(COMMENT, [Comment(post.text, post.lang) for post in posts])
        return [
            BadPost(result.cause, result.detail)
            if isinstance(result, Refusal)
            else Assessment(
                language=result.language,
                code_mixed=result.code_mixed,
                spans=result.spans,
                labels=result.labels,
                scores=result.scores,
                assessed=result.labels["offensive"] is not None,
                gaps=result.gaps,
                passage=result.passage or post.text,
                model=answer.version,
            )
            for post, result in zip(posts, answer.results, strict=True)
        ]

    async def close(self) -> None:
        """It holds nothing of its own."""
