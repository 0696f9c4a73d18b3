"""The contract between pipelines and whatever runs the models."""

from collections.abc import Sequence
from typing import Protocol

from feedwarden.models.contract import Answer, Item, ModelSpec, Result


class ModelFailure(Exception):
    """A model raised or crashed on a batch. Either the model or one of the items is at fault."""


class Engine(Protocol):
    async def run(self, model: ModelSpec[Item, Result], items: Sequence[Item]) -> Answer[Result]:
        """One result per item, in order. With no items, it only reports the model's version.

        Raises `Outage` when the model cannot be reached. The engine of `open_engine` turns
        a `ModelFailure` into a `Refusal` of the guilty item, or else into an `Outage`.
        """

    async def close(self) -> None: ...
