"""Tell an item that breaks a model from a model that is broken."""

import logging
import traceback
from collections.abc import Callable, Sequence

from feedwarden.errors import Outage
from feedwarden.models.contract import Item, Refusal, Result

log = logging.getLogger(__name__)


class ModelFailure(Exception):
    """A model raised or crashed on a batch. The message holds none of the batch."""

    @classmethod
    def of(cls, error: Exception) -> "ModelFailure":
        """An exception's own message may quote a post, so only its type and place are kept."""
        place = traceback.extract_tb(error.__traceback__)[-1]
        return cls(f"{type(error).__name__} in {place.name}, line {place.lineno}")


def predict_isolating(
    predict: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item], probe: Item
) -> list[Result | Refusal]:
    """Halve a failing batch until the guilty items stand alone, and refuse only those.

    An item is guilty if it fails twice by itself, and the probe passes after each failure.
    Raises `Outage` if the probe fails.
    """

    def attempt(batch: Sequence[Item], last_chance: bool = False) -> list[Result | Refusal]:
        try:
            return list(predict(batch))
        except ModelFailure as failure:
            cause = str(failure)
        try:
            predict([probe])
        except ModelFailure as failure:
            raise Outage(f"the model fails on any input: {failure}") from None
        if len(batch) > 1:
            return attempt(batch[: len(batch) // 2]) + attempt(batch[len(batch) // 2 :])
        if not last_chance:
            return attempt(batch, last_chance=True)
        log.warning("a post made a model fail: %s", cause)
        return [Refusal("model_failed", cause)]

    return attempt(items) if items else []
