"""The blocks of features that the classifiers choose from. Training and serving both build them."""

import zlib
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from feedwarden.models.text.ngrams import ngram_counts
from feedwarden.models.text.normalize import normalize

VISION, ENTITIES = "vision", "entities"
SYNTAX, WORDS, CHARACTERS = "syntax", "words", "characters"
Matrix: TypeAlias = NDArray[np.float32] | csr_array
Blocks = Mapping[str, Matrix]
"""By name, a row per image. Each encoder's block is named for its role."""

_SYMBOLS = "!?@%*$&#.:/-="
_WORD_COLUMNS = 2**15
_CHARACTER_BITS = 17
_WORD = regex.compile(r"\w+")
# With the slips that OCR makes in such small print.
_WATERMARK = regex.compile(
    r"(?:made ?with ?)?\b(?:(?:imgflip){e<=2}[.,]\w*|(?:imgflip|mematic){e<=1}\b)"
    r"|\b[\w-]{2,40}\.(?:com|net|org|co)\b",
    flags=regex.IGNORECASE,
)


def without_watermarks(text: str) -> str:
    """Which site made a meme predicts its label in the training data, and nowhere else."""
    return " ".join(_WATERMARK.sub(" ", text).split())


def tabular_blocks(texts: Sequence[str]) -> dict[str, Matrix]:
    texts = [without_watermarks(text) for text in texts]
    plain = [normalize(text) for text in texts]
    return {
        SYNTAX: np.array([syntactic_features(text) for text in texts], np.float32),
        WORDS: _word_ngrams(plain),
        CHARACTERS: ngram_counts(plain, _CHARACTER_BITS),
    }


def syntactic_features(text: str) -> list[float]:
    """The 33 of table 2 in the CASE 2023 paper, in its order."""
    capitals, digits, spaces, small, alphanumeric = (
        sum(map(test, text))
        for test in (str.isupper, str.isdigit, str.isspace, str.islower, str.isalnum)
    )
    symbols = [text.count(symbol) for symbol in _SYMBOLS]
    size = max(len(text), 1)
    shares = (capitals, digits, len(text) - alphanumeric - spaces, spaces, *symbols)
    return [len(text.split()), len(text), *(n / size for n in shares), *symbols, small / size]


def side_by_side(blocks: Blocks, names: Sequence[str]) -> Matrix:
    parts = [blocks[name] for name in names]
    if len(parts) == 1:
        return parts[0]
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.hstack(parts)
    return hstack([csr_array(part) for part in parts], format="csr", dtype=np.float32)


def _word_ngrams(texts: Sequence[str]) -> csr_array:
    """Hashed counts of runs of one, two and three words."""
    rows, columns = [], []
    for row, text in enumerate(texts):
        words = _WORD.findall(text)
        runs = [words[at : at + n] for n in (1, 2, 3) for at in range(len(words) - n + 1)]
        columns += [zlib.crc32(" ".join(run).encode()) % _WORD_COLUMNS for run in runs]
        rows += [row] * len(runs)
    places = np.array([rows, columns], np.int32)
    return csr_array((np.ones(len(rows), np.float32), places), shape=(len(texts), _WORD_COLUMNS))
