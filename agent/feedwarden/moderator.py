"""Decisions in this process, with no services."""

import asyncio
import weakref
from collections.abc import Coroutine, Iterable, Iterator, Mapping
from threading import Thread
from typing import Any, Self, TypeVar

from feedwarden.engines.opening import open_engine
from feedwarden.errors import BadPost
from feedwarden.events.dead_letter import DeadLetter
from feedwarden.events.decision import Decision
from feedwarden.events.post import Post, as_post
from feedwarden.inputs.images import inline_image
from feedwarden.pipelines.decider import Decider
from feedwarden.settings import Settings, load_settings

T = TypeVar("T")
Fields = Mapping[str, Any] | Post
BATCH_POSTS = 1024
BATCH_CHARS = 32 * 2**20


class Moderator:
    """Runs the pipelines and the policy that the stream runs. Threads may share one.

    Each model is loaded when a post first needs it.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or load_settings()
        self._engine = open_engine(settings, remote=False)
        self._decider = Decider(self._engine, settings)
        # A loop of its own lets it be called from code that is inside another loop.
        self._loop = asyncio.new_event_loop()
        Thread(target=_serve, args=[self._loop], daemon=True, name="feedwarden").start()
        self._stop = weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop)

    def assess(self, posts: Iterable[Fields]) -> list[Decision | DeadLetter]:
        """In order, a `Decision` for each post, or a `DeadLetter` that says why it was refused.

        A post is a `Post` or a mapping of its fields. `image` may also be the path of a file.
        """
        if isinstance(posts, Mapping | Post | str):
            raise TypeError("assess() takes a list of posts, such as [{'id': '1', 'text': 'hi'}]")
        return [outcome for batch in _batches(posts) for outcome in self._assess(batch)]

    def close(self) -> None:
        """Free the models."""
        if self._stop.alive:
            self._wait(self._decider.close())
            self._wait(self._engine.close())
            self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _assess(self, batch: list[Post | DeadLetter]) -> Iterator[Decision | DeadLetter]:
        if not self._stop.alive:
            raise RuntimeError("this Moderator is closed")
        posts = [each for each in batch if isinstance(each, Post)]
        outcomes = iter(self._wait(self._decider.decide(posts)))
        for each in batch:
            if isinstance(each, DeadLetter):
                yield each
            elif isinstance(outcome := next(outcomes), BadPost):
                yield _refused(each.id, outcome)
            else:
                yield outcome.decision

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


def _batches(posts: Iterable[Fields]) -> Iterator[list[Post | DeadLetter]]:
    batch: list[Post | DeadLetter] = []
    size = 0
    for fields in posts:
        batch.append(post := _checked(fields))
        size += post.size if isinstance(post, Post) else 0
        if len(batch) == BATCH_POSTS or size > BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _checked(fields: Fields) -> Post | DeadLetter:
    try:
        post = as_post(fields)
        return post if post.image is None else inline_image(post)
    except BadPost as fault:
        post_id = fields.get("id") if isinstance(fields, Mapping) else getattr(fields, "id", None)
        return _refused(None if post_id is None else str(post_id), fault)


def _refused(post_id: str | None, fault: BadPost) -> DeadLetter:
    return DeadLetter(post_id=post_id, cause=fault.cause, detail=fault.detail)
