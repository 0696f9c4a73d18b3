"""The contract between pipelines and whatever runs the models."""

from collections.abc import Sequence
from typing import Protocol

from feedwarden.models.contract import Answer, Item, ModelSpec, Result


class Engine(Protocol):
    async def run(self, model: ModelSpec[Item, Result], items: Sequence[Item]) -> Answer[Result]:
        """One result per item, in order. With no items, it only reports the model's version.

        An item that makes the model fail gets a `Refusal`. Raises `Outage` when the model cannot
        be reached, or fails on everything.
        """

    async def close(self) -> None: ...
