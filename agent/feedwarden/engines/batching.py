"""Send each distinct item once, in calls of the size that its model asks for."""

import time
from collections.abc import Sequence

from feedwarden.engines.contract import Engine
from feedwarden.models.contract import Answer, Item, ModelSpec, Result
from feedwarden.monitoring.metrics import MODEL_BATCH_ITEMS, MODEL_SECONDS


class BatchingEngine:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def run(self, model: ModelSpec[Item, Result], items: Sequence[Item]) -> Answer[Result]:
        if not items:
            return await self._engine.run(model, items)
        pending = list(dict.fromkeys(items))
        answers = [
            await self._timed(model, pending[start : start + model.batch])
            for start in range(0, len(pending), model.batch)
        ]
        if any(answer.version != answers[0].version for answer in answers):
            # Two versions are live during a rollout, and an answer can name only one.
            return await self._timed(model, items)
        results = [result for answer in answers for result in answer.results]
        if len(pending) < len(items):
            by_item = dict(zip(pending, results, strict=True))
            results = [by_item[item] for item in items]
        return Answer(answers[0].version, results)

    async def close(self) -> None:
        await self._engine.close()

    async def _timed(self, model: ModelSpec[Item, Result], items: Sequence[Item]) -> Answer[Result]:
        started = time.perf_counter()
        answer = await self._engine.run(model, items)
        MODEL_SECONDS.labels(model.name).observe(time.perf_counter() - started)
        MODEL_BATCH_ITEMS.labels(model.name).observe(len(items))
        return answer
