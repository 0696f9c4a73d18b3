"""The one contract that Triton, in-process scoring and evaluation call a model through."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Generic, Literal, Protocol, TypeVar

import msgspec

from feedwarden.errors import Cause, SetupError

if TYPE_CHECKING:
    from feedwarden.settings import Settings

Item = TypeVar("Item")
Result = TypeVar("Result")
Device = Literal["cpu", "cuda"]


class Hardware(msgspec.Struct, frozen=True):
    """Where a model computes. `threads` of 0 means every core this process may use."""

    device: Device = "cpu"
    gpu: int = 0
    threads: int = 0
    emulated: bool = False
    """Run the GPU's files on the CPU, which exports and checks them where there is no GPU."""

    @classmethod
    def of(cls, settings: "Settings") -> "Hardware":
        return cls(settings.models.device, threads=settings.models.threads)


class Refusal(msgspec.Struct, frozen=True, tag=True, array_like=True):
    """A model's answer for an item it can never read. The rest of the batch is unaffected."""

    cause: Cause
    detail: str


class Model(Protocol[Item, Result]):  # type: ignore[misc]
    """Built as `Model(bundle_folder, settings, hardware)`."""

    version: str
    """Changes whenever any result could: weights, base model, or a setting the model reads."""

    def predict(self, items: Sequence[Item]) -> Sequence[Result | Refusal]:
        """One result per item, in order, whatever else is in the batch. It blocks."""


@dataclass(frozen=True)
class ModelSpec(Generic[Item, Result]):
    """What a caller needs to know of a model, without importing its libraries."""

    name: str
    """The model's folder in the Triton repository."""
    item: type[Item]
    """A frozen struct, so that repeats can be found by hash."""
    result: type[Result]
    """A struct with `tag=True, array_like=True`, which tells it from a `Refusal` on the wire."""
    implementation: str
    """The model's class, as `module:Class`."""
    probe: Item
    """A cheap, valid item. If it fails too, the model is at fault rather than a post."""
    batch: int
    """The most items in one call."""
    cached: bool = False
    """Whether a result costs more to compute than to keep in Redis."""

    def load(self, bundle: Path, settings: "Settings", hardware: Hardware) -> Model[Item, Result]:
        try:
            implementation = resolve_name(self.implementation)
        except ModuleNotFoundError as error:
            raise SetupError.missing_extra("models", error) from error
        model: Model[Item, Result] = implementation(bundle, settings, hardware)
        return model


class Answer(msgspec.Struct, Generic[Result], frozen=True):
    """A batch's results, with the version of the model that gave them."""

    version: str
    results: list[Result | Refusal]
