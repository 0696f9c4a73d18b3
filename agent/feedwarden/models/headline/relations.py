"""The nine social relations of ATOMIC-2020, and the two ways they are written as one text."""

from collections.abc import Sequence

RELATIONS = (
    "xAttr",
    "xNeed",
    "xIntent",
    "xEffect",
    "xWant",
    "xReact",
    "oWant",
    "oEffect",
    "oReact",
)
NO_TAIL = "none"
"""ATOMIC's word for a relation that does not apply."""
_TEMPLATE = (
    "PersonX is {}, needed {}, intended {}, {}, wants {}, feels {}. Others want {}, {}, feel {}."
)
_SEPARATOR = "|"


def fill_template(tails: Sequence[str]) -> str:
    """The paper's two sentences, from a tail per relation."""
    return _TEMPLATE.format(*tails)


def join_tails(tails: Sequence[str]) -> str:
    """The target of a model that writes all the relations in one pass."""
    return f" {_SEPARATOR} ".join(tail.replace(_SEPARATOR, " ") for tail in tails)


def split_tails(joined: str) -> list[str]:
    """Exactly one tail per relation, however many the model wrote."""
    written = [*joined.split(_SEPARATOR), *[""] * len(RELATIONS)]
    return [tidy_tail(tail) for tail in written[: len(RELATIONS)]]


def tidy_tail(tail: str) -> str:
    return tail.strip(" .") or NO_TAIL
