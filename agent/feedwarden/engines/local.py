"""Run models in this process."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from threading import Lock
from typing import Any

from feedwarden.engines.isolation import ModelFailure, predict_isolating
from feedwarden.errors import SetupError
from feedwarden.models.bundle import bundle_in_use
from feedwarden.models.contract import Answer, Hardware, Item, Model, ModelSpec, Refusal, Result
from feedwarden.settings import Settings


class LocalEngine:
    """Loads each model when it is first needed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._models: dict[str, Model[Any, Any]] = {}
        self._locks: dict[str, Lock] = defaultdict(Lock)

    async def run(self, model: ModelSpec[Item, Result], items: Sequence[Item]) -> Answer[Result]:
        return await asyncio.to_thread(self._run, model, items, self._locks[model.name])

    async def close(self) -> None:
        self._models.clear()

    def _run(
        self, spec: ModelSpec[Item, Result], items: Sequence[Item], lock: Lock
    ) -> Answer[Result]:
        with lock:
            if spec.name not in self._models:
                bundle = bundle_in_use(spec.name, self._settings)
                hardware = Hardware.of(self._settings)
                self._models[spec.name] = spec.load(bundle, self._settings, hardware)
            model: Model[Item, Result] = self._models[spec.name]

            def predict(batch: Sequence[Item]) -> Sequence[Result | Refusal]:
                try:
                    return model.predict(batch)
                except SetupError:
                    raise
                except Exception as error:
                    raise ModelFailure.of(error) from error

            return Answer(model.version, predict_isolating(predict, items, spec.probe))
