"""One rough spelling for a word of an Indian language, however it was written."""

import re

from anyascii import anyascii

LANGUAGES = ("hi", "kn", "ml", "ta")
"""Typed in their own script or in Latin letters, with no standard for the latter."""
_ALIKE = str.maketrans("dgbjcqwzyeo", "tkpskkvliiu")
_OFTEN_LEFT_OUT = re.compile(r"(?<=\w)[ha]")
_DOUBLED = re.compile(r"(.)\1+")


def with_sounds(text: str) -> str:
    """Normalised text, then its sounds. They are in capitals, so they have n-grams of their own."""
    plain = anyascii(text).lower().replace("ch", "s").translate(_ALIKE)
    sounds = _DOUBLED.sub(r"\1", _OFTEN_LEFT_OUT.sub("", plain))
    return " ".join([text, *sounds.upper().split()])
