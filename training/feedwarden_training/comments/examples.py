"""One training text with what is known about it, for all three tasks at once."""

import msgspec

from feedwarden.models.comment.config import SENTIMENTS

IMPLIED_WEIGHT = 0.3


class Target(msgspec.Struct, frozen=True):
    """A class index, its weight in the loss, and the class shares of the set it came from.

    Adding the log of `prior` to the logits in training leaves the model to learn from the text
    what a set's way of sampling would otherwise teach it, such as "French is mostly offensive".
    """

    label: int
    prior: tuple[float, ...]
    weight: float = 1.0


class Example(msgspec.Struct, frozen=True):
    """Normalised text. A task missing from `targets` is unknown, and is masked in the loss."""

    text: str
    lang: str
    source: str
    targets: dict[str, Target]

    @property
    def original(self) -> bool:
        """From a labelled set. Other sources are named `news/…` or `derived/…`."""
        return "/" not in self.source

    @property
    def derived(self) -> bool:
        return self.source.startswith("derived/")


def class_index(task: str, label: str) -> int:
    return SENTIMENTS.index(label) if task == "sentiment" else int(label == task)


def verdict(flagged: bool, weight: float = 1.0) -> Target:
    """A binary target from no particular set."""
    return Target(int(flagged), (0.5, 0.5), weight)


def with_implied(targets: dict[str, Target]) -> dict[str, Target]:
    """Add what the labels imply: hate is offensive; praise and inoffensive text is not hate."""
    labels = {task: target.label for task, target in targets.items()}
    implied = {}
    if labels.get("hate") == 1:
        implied["offensive"] = verdict(True, IMPLIED_WEIGHT / 2)
    if labels.get("offensive") == 0:
        implied["hate"] = verdict(False, IMPLIED_WEIGHT)
    if labels.get("sentiment") == SENTIMENTS.index("positive") and labels.get("offensive") != 1:
        implied = dict.fromkeys(("offensive", "hate"), verdict(False, IMPLIED_WEIGHT / 2)) | implied
    return implied | targets
