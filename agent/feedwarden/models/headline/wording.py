"""The wording head's features: a headline's n-grams and its house style, as one sparse row."""

import re
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from feedwarden.models.text.ngrams import inverse_frequency, ngram_counts, tf_idf

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[^\w\s]")
# One training set lost its commas and typographic marks, which must not tell the sets apart.
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--", ",")
_SENTENCE_END = re.compile(r"[^\W_]{2}[\"'”’)]?\.[\"'”’)]?$")
_MINOR_WORDS = frozenset(["a", "an", "the", "of", "to", "in", "on", "for", "and", "at", "by", "as"])
_NGRAM_BITS, _SHAPE_BITS, _OUTLINE_BITS = 19, 16, 12
_BLOCK_WEIGHTS = (1.2, 0.6, 1.0)
_LONGEST_HEADLINE_WORDS = 30


def is_prose(text: str) -> bool:
    """A full sentence or more. Wording was learnt from headlines, and reads prose as a style."""
    return bool(_SENTENCE_END.search(text)) or text.count(" ") >= _LONGEST_HEADLINE_WORDS


def wording_counts(texts: Sequence[str]) -> list[csr_array]:
    """Blocks of counts: cased n-grams, the shapes of words in a row, and the overall outline."""
    plain = [" ".join(text.translate(_PLAIN).split()) for text in texts]
    return [
        ngram_counts(plain, _NGRAM_BITS),
        _hashed(plain, _shapes, _SHAPE_BITS),
        _hashed(plain, _outline, _OUTLINE_BITS),
    ]


def wording_idf(blocks: Sequence[csr_array]) -> NDArray[np.float16]:
    ngrams, shapes, outline = (inverse_frequency(block, min_rows=3) for block in blocks)
    return np.concatenate([ngrams, shapes, outline > 0], dtype=np.float16)


def wording_features(blocks: Sequence[csr_array], idf: NDArray[np.floating[Any]]) -> csr_array:
    parts = np.split(idf, np.cumsum([block.shape[1] for block in blocks])[:-1])
    weighted = zip(blocks, parts, _BLOCK_WEIGHTS, strict=True)
    return hstack([tf_idf(block, part) * weight for block, part, weight in weighted], format="csr")


def _hashed(texts: Sequence[str], names_of: Callable[[str], list[str]], bits: int) -> csr_array:
    names = [names_of(text) for text in texts]
    rows = np.repeat(np.arange(len(texts)), [len(each) for each in names])
    columns = [zlib.crc32(name.encode()) % 2**bits for each in names for name in each]
    ones = np.ones(len(columns), np.float32)
    return csr_array((ones, (rows, columns)), shape=(len(texts), 2**bits))


def _shapes(text: str) -> list[str]:
    shapes = ["^", *map(_shape, _TOKEN.findall(text)), "$"]
    return [" ".join(shapes[at : at + n]) for n in (1, 2, 3) for at in range(len(shapes) - n + 1)]


def _shape(token: str) -> str:
    if token[0].isdigit():
        return "9"
    if len(token) < 4:
        return token
    return "AAAA" if token.isupper() else "Aaaa" if token[0].isupper() else "aaaa"


def _outline(text: str) -> list[str]:
    words = text.split()
    later = [word for word in words[1:] if word[0].isalpha()]
    minor = _capitalised([word for word in later if word.lower() in _MINOR_WORDS], 2)
    major = _capitalised([word for word in later if len(word) > 3], 3)
    case = f"{minor}/{major}"
    return [
        case,
        f"words {min(len(words), 22)}",
        f"characters {min(len(text) // 8, 16)}",
        f"{case} words {min(len(words) // 3, 6)}",
        f"{case} characters {min(len(text) // 15, 8)}",
    ]


def _capitalised(words: list[str], levels: int) -> int:
    return round(levels * sum(word[0].isupper() for word in words) / len(words)) if words else -1
