"""A headline goes to the comment model and the headline model, and maybe on to COMET."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from feedwarden.engines.contract import Engine
from feedwarden.errors import BadPost
from feedwarden.events.post import Post
from feedwarden.models.comment.spec import COMMENT, Comment, CommentResult
from feedwarden.models.contract import Item, ModelSpec, Refusal, Result
from feedwarden.models.headline.relations import fill_template
from feedwarden.models.headline.spec import (
    COMET,
    ENGLISH,
    HEADLINE,
    INFORMED_HEADLINE,
    MAX_CHARS,
    TRANSLATOR,
    Event,
    Headline,
    HeadlineResult,
    Passage,
)
from feedwarden.pipelines.contract import Assessment
from feedwarden.settings import Settings

_ABUSE_TASKS = ("offensive", "hate")


@dataclass(eq=False)
class _Reading:
    """What is known of one headline so far."""

    post: Post
    comment: CommentResult
    result: HeadlineResult
    models: list[str]
    gaps: list[str] = field(default_factory=list)
    knowledge: str | None = None

    @property
    def text(self) -> str:
        return self.post.text[:MAX_CHARS]

    @property
    def language(self) -> str:
        return self.comment.language or ENGLISH


class HeadlinePipeline:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine = engine
        self._settings = settings.headlines
        self._shows_knowledge = settings.decisions.include_knowledge

    async def assess(self, posts: Sequence[Post]) -> list[Assessment | BadPost]:
        comments = await self._engine.run(
            COMMENT, [Comment(post.text, post.lang) for post in posts]
        )
        languages = [
            None if isinstance(each, Refusal) else each.language for each in comments.results
        ]
        items = [
            Headline(post.text[:MAX_CHARS], language)
            for post, language in zip(posts, languages, strict=True)
        ]
        headlines = await self._engine.run(HEADLINE, items)

        outcomes: list[_Reading | BadPost] = []
        for post, comment, result in zip(posts, comments.results, headlines.results, strict=True):
            if isinstance(comment, Refusal):
                outcomes.append(BadPost(comment.cause, comment.detail))
            elif isinstance(result, Refusal):
                outcomes.append(BadPost(result.cause, result.detail))
            else:
                models = [headlines.version, comments.version]
                outcomes.append(_Reading(post, comment, result, models))
        await self._inform(
            [each for each in outcomes if isinstance(each, _Reading) and self._needs(each.result)]
        )
        return [each if isinstance(each, BadPost) else _assessment(each) for each in outcomes]

    async def close(self) -> None:
        """It holds nothing of its own."""

    def _needs(self, result: HeadlineResult) -> bool:
        if result.gap or self._settings.knowledge == "off":
            return False
        return self._settings.knowledge == "always" or (result.political and not result.polarity)

    async def _inform(self, readings: list[_Reading]) -> None:
        """Translate, infer, and judge again. A headline that drops out keeps its first result."""
        english = {each: each.text for each in readings if each.language == ENGLISH}
        english |= await self._translate(
            {each: Passage(each.text, each.language) for each in readings if each not in english}
        )
        events = {each: Event(text) for each, text in english.items()}
        knowledge = {
            each: fill_template(inferences.tails)
            for each, inferences in (await self._run(COMET, events)).items()
        }
        informed = {
            each: Headline(each.text, each.comment.language, text)
            for each, text in knowledge.items()
        }
        for each, result in (await self._run(INFORMED_HEADLINE, informed)).items():
            each.result = result

        if self._shows_knowledge:
            if self._settings.translate_back:
                knowledge |= await self._translate(
                    {
                        each: Passage(text, ENGLISH, each.language)
                        for each, text in knowledge.items()
                        if each.language != ENGLISH
                    }
                )
            for each, text in knowledge.items():
                each.knowledge = text

    async def _translate(self, passages: Mapping[_Reading, Passage]) -> dict[_Reading, str]:
        texts = {}
        for each, translation in (await self._run(TRANSLATOR, passages)).items():
            if translation.text is not None:
                texts[each] = translation.text
            elif passages[each].target == ENGLISH:
                each.gaps.append("no_translator")
                each.models[-1] = "no-translator"
            else:
                each.gaps.append("no_back_translator")
        return texts

    async def _run(
        self, model: ModelSpec[Item, Result], items: Mapping[_Reading, Item]
    ) -> dict[_Reading, Result]:
        """A model with no work is not called, so in one process it is never loaded."""
        if not items:
            return {}
        answer = await self._engine.run(model, list(items.values()))
        results = {}
        for each, result in zip(items, answer.results, strict=True):
            if isinstance(result, Refusal):
                each.gaps.append(f"knowledge_failed:{model.name}")
            else:
                results[each] = result
                each.models.append(answer.version)
        return results


async def missing_translators(engine: Engine, settings: Settings) -> dict[str, str]:
    """Why each translator that the settings call for is not loaded, by direction (`cs to en`)."""
    passages = [Passage("OK", *direction) for direction in settings.headlines.directions()]
    results = (await engine.run(TRANSLATOR, passages)).results if passages else []
    return {
        f"{passage.source} to {passage.target}": fault
        for passage, result in zip(passages, results, strict=True)
        if (fault := result.detail if isinstance(result, Refusal) else result.fault)
    }


def _assessment(reading: _Reading) -> Assessment:
    comment, result = reading.comment, reading.result
    abstention = "polarity_uncertain" if result.political else "not_political"
    gaps = [
        *([] if result.polarity else [result.gap or abstention]),
        *(gap for gap in comment.gaps if not gap.endswith(":sentiment")),
        *reading.gaps,
    ]
    return Assessment(
        language=comment.language,
        code_mixed=comment.code_mixed,
        spans=comment.spans,
        labels={"polarity": result.polarity}
        | {task: comment.labels[task] for task in _ABUSE_TASKS},
        scores=result.scores
        | {task: scores for task, scores in comment.scores.items() if task in _ABUSE_TASKS},
        assessed=result.gap is None,
        gaps=list(dict.fromkeys(gaps)),
        passage=comment.passage or reading.post.text,
        knowledge=reading.knowledge,
        model="+".join(dict.fromkeys(reading.models)),
    )
