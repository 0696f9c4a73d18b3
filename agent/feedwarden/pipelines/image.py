"""An image goes to the image model, and its text and caption go on to the comment model."""

import asyncio
import hashlib
from collections.abc import Mapping, Sequence

from feedwarden.engines.contract import Engine
from feedwarden.errors import BadPost
from feedwarden.events.decision import Labels
from feedwarden.events.post import Post
from feedwarden.models.comment.spec import COMMENT, Comment, CommentResult
from feedwarden.models.contract import Refusal
from feedwarden.models.image.spec import IMAGE, UNREAD_TEXT, ImageItem, ImageResult
from feedwarden.pipelines.contract import Assessment
from feedwarden.pipelines.fetch import ImageFetcher
from feedwarden.settings import Settings

_TEXT_TASKS = ("offensive", "hate")
_ENGLISH = "en"
_READ_AT_A_GLANCE = 2000
"""Characters. Of a longer text, the moderator is shown the worst part."""


class ImagePipeline:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine = engine
        self._fetcher = ImageFetcher(settings.fetch)

    async def assess(self, posts: Sequence[Post]) -> list[Assessment | BadPost]:
        fetched = await asyncio.gather(*map(self._item, posts))
        items = {row: item for row, item in enumerate(fetched) if isinstance(item, ImageItem)}
        outcomes: dict[int, Assessment | BadPost] = {
            row: item for row, item in enumerate(fetched) if isinstance(item, BadPost)
        }
        seen = await self._engine.run(IMAGE, list(items.values()))
        images: dict[int, ImageResult] = {}
        for row, result in zip(items, seen.results, strict=True):
            if isinstance(result, Refusal):
                outcomes[row] = BadPost(result.cause, result.detail)
            else:
                images[row] = result

        texts = {row: _texts(posts[row], image) for row, image in images.items()}
        comments = [comment for each in texts.values() for comment in each]
        judged = await self._engine.run(COMMENT, comments)
        by_comment = dict(zip(comments, judged.results, strict=True))
        model = f"{seen.version}+{judged.version}"
        for row, image in images.items():
            results = {comment.text: by_comment[comment] for comment in texts[row]}
            outcomes[row] = _assessment(items[row], image, results, model)
        return [outcomes[row] for row in range(len(posts))]

    async def close(self) -> None:
        await self._fetcher.close()

    async def _item(self, post: Post) -> ImageItem | BadPost:
        try:
            return ImageItem(await self._fetcher.read(post.image or ""), post.text.strip())
        except BadPost as error:
            return error


def _texts(post: Post, image: ImageResult) -> list[Comment]:
    """Each part alone, so that neither dilutes the other, and last both as one message."""
    parts = [part for part in (post.text.strip(), image.text) if part]
    together = ["\n".join(parts)] if len(parts) > 1 else []
    # The hint settles close calls only: scraps of OCR resemble some language by chance.
    return [Comment(text, post.lang or _ENGLISH) for text in parts + together]


def _assessment(
    item: ImageItem, image: ImageResult, results: Mapping[str, CommentResult | Refusal], model: str
) -> Assessment | BadPost:
    read: dict[str, CommentResult] = {}
    for text, result in results.items():
        if isinstance(result, Refusal):
            return BadPost(result.cause, result.detail)
        if result.scores:
            read[text] = result

    scores, gaps = dict(image.scores), list(image.gaps)
    passage = "\n".join(part for part in (item.caption, image.text) if part)
    whole = read.get(passage)
    if read:
        for task in _TEXT_TASKS:
            each_part = (result.scores[task] for result in read.values())
            scores[f"text_{task}"] = max(each_part, key=lambda score: score[task])
        gaps += [
            f"language_not_measured:text_{task}"
            for task in _TEXT_TASKS
            if any(result.labels[task] is None for result in read.values())
        ]
    understood = all(result.labels["hate"] is not None for result in read.values())
    if whole and whole.passage and len(passage) > _READ_AT_A_GLANCE:
        passage = whole.passage
    return Assessment(
        language=whole.language if whole else None,
        code_mixed=whole.code_mixed if whole else False,
        labels=_labels(image, list(read.values())),
        scores=scores,
        assessed=understood and UNREAD_TEXT not in gaps,
        gaps=gaps,
        passage=passage,
        entities=image.entities,
        image_digest=hashlib.sha256(item.content).digest(),
        model=model,
    )


def _labels(image: ImageResult, texts: Sequence[CommentResult]) -> Labels:
    """Hate if either model finds it. Null if neither was measured on the text's language."""
    by_text = [text.labels["hate"] for text in texts]
    measured = all(text.labels["hate"] or _is_mostly_english(text) for text in texts)
    if "hate" in by_text or (measured and image.labels["hate"] == "hate"):
        return {"hate": "hate", "target": image.labels["target"]}
    return {"hate": "not_hate" if measured else None, "target": None}


def _is_mostly_english(text: CommentResult) -> bool:
    english = sum(each.end - each.start for each in text.spans if each.language == _ENGLISH)
    return 2 * english > sum(each.end - each.start for each in text.spans)
