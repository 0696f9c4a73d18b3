"""Cut a long text into windows, so that one abusive sentence is not lost in the rest."""

from collections.abc import Iterator

import regex

from feedwarden.models.text.normalize import model_form, reveal

WHOLE_CHARS = 300
"""A text up to this length is one window."""
OPENING_CHARS = 390
"""Of a longer text, this much is also read in one piece, for what spans sentences."""
PACKED_CHARS = 70
"""Short sentences share a window up to this length. In a longer one, an insult is diluted."""
WINDOW_CHARS = 200
"""Of the parts of a sentence that is too long to be read whole."""
OVERLAP_CHARS = 50
"""Where a sentence must be cut, so that a phrase at the cut is whole on one side."""
_SENTENCE_END = regex.compile(r"(?<=[.!?…।。]) ")


def windows(text: str) -> list[tuple[str, str]]:
    """Each distinct window as a moderator should read it, and as the model reads it.

    The first is the text's opening, or all of it.
    """
    revealed = reveal(text)
    found = {
        form: passage
        for passage in _cut(revealed)
        # Naming its emoji can make a window many times longer.
        for form in _cut(model_form(passage))
        if form
    }
    opening = revealed[:OPENING_CHARS].strip()
    if len(found) > 1 and (form := model_form(opening)[:OPENING_CHARS].strip()):
        found = {form: opening} | found
    return [(passage, form) for form, passage in found.items()]


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def _cut(text: str) -> Iterator[str]:
    if len(text) <= WHOLE_CHARS:
        yield text
        return
    window = ""
    for sentence in sentences(text):
        if window and len(window) + len(sentence) >= PACKED_CHARS:
            yield window
            window = ""
        if len(sentence) > WHOLE_CHARS:
            yield from _overlapping(sentence)
        else:
            window = f"{window} {sentence}".lstrip()
    if window:
        yield window


def _overlapping(sentence: str) -> Iterator[str]:
    start = 0
    while len(sentence) - start > WINDOW_CHARS:
        end = _word_boundary(sentence, start + WINDOW_CHARS)
        yield sentence[start:end].strip()
        start = _word_boundary(sentence, end - OVERLAP_CHARS)
    yield sentence[start:].strip()


def _word_boundary(text: str, at: int) -> int:
    space = text.rfind(" ", at - 30, at)
    return at if space < 0 else space
