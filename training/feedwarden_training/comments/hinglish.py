"""English turned into code-mixed, romanised Hindi word by word, in roughly Hindi's order."""

import random
from functools import cache

import regex

from feedwarden_training.comments.written import resource

LEAST_KNOWN_SHARE = 0.7
SWITCHED_SHARE = 0.93
_WORD = regex.compile(r"[\w']+|\S")
_CLAUSE_END = regex.compile(r"(?<=[.,;:!?])|(?=\b(?:and|but|because|if|when)\b)")
_ARTICLES = {"the", "a", "an"}
_POSTPOSITIONS = {"to", "of", "in", "on", "at", "for", "from", "with", "about", "than", "without"}
_CLOSING = {"is", "are", "am", "was", "were", "should", "must", "can", "will", "not", "aren't"}


def is_switchable(text: str) -> bool:
    """Whether the word list has enough of its words for the result to read as Hindi."""
    words = [word for word in _words(text) if word[0].isalpha()]
    return sum(word in _hindi() for word in words) / max(len(words), 1) >= LEAST_KNOWN_SHARE


def switched(text: str, rng: random.Random) -> str:
    """`text` is normalised. Words that the list lacks stay English, as they do in real posts."""
    ordered = (word for clause in _CLAUSE_END.split(text) for word in _reordered(_words(clause)))
    return " ".join(
        rng.choice(_hindi()[word]).replace("-", " ")
        if word in _hindi() and rng.random() < SWITCHED_SHARE
        else word
        for word in ordered
    )


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.replace("’", "'")) if word not in _ARTICLES]


def _reordered(words: list[str]) -> list[str]:
    """A preposition follows its noun, and auxiliaries close the clause after their negation."""

    def place(at: int) -> float:
        if not words[at][0].isalnum() and at == len(words) - 1:
            return len(words) + 2
        if words[at] in _CLOSING:
            return len(words) + (words[at] != "not")
        return at + 1.5 * (words[at] in _POSTPOSITIONS)

    return [words[at] for at in sorted(range(len(words)), key=place)]


@cache
def _hindi() -> dict[str, list[str]]:
    return {word: forms.split() for word, forms in resource("hinglish").items()}
