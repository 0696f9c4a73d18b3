"""Hashed character and word n-grams, computed for a whole batch at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

CHARACTER_ORDERS = range(2, 6)
_SPACE = 32
_PRIME = np.uint64(1099511628211)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
Hashes = NDArray[np.uint64]


def ngram_counts(texts: Sequence[str], bits: int) -> csr_array:
    """Counts in `2**bits` columns of character 2-5-grams within words, words, and word pairs.

    Words are separated by single spaces, as `normalize` leaves them.
    """
    # With two spaces between words, each has its own padding on both sides.
    padded = [f" {text.replace(' ', '  ')} " if text else "" for text in texts]
    codes = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
    row_of = np.repeat(np.arange(len(texts), dtype=np.uint64), [len(each) for each in padded])
    space = codes == _SPACE
    opens = np.flatnonzero(space[:-1] & ~space[1:])
    word_of = np.zeros(len(codes), np.int64)
    word_of[opens] = 1
    word_of = word_of.cumsum()

    found: list[tuple[Hashes, Hashes]] = []
    rolling = codes
    for order in CHARACTER_ORDERS:
        rolling = rolling[:-1] * _PRIME + codes[order - 1 :]
        inside = word_of[: len(rolling)] == word_of[order - 1 :]
        found.append((row_of[: len(rolling)][inside], rolling[inside]))
    if len(opens):
        position = (np.arange(len(codes)) - opens[word_of - 1]).astype(np.uint64)
        words = np.add.reduceat(_mixed(codes + (position << np.uint64(32))), opens)
        rows = row_of[opens]
        paired = rows[:-1] == rows[1:]
        found += [(rows, words), (rows[1:][paired], (words[:-1] * _PRIME + words[1:])[paired])]

    shift = np.uint64(bits)
    cells = [rows << shift | _mixed(hashes) >> np.uint64(64 - bits) for rows, hashes in found]
    keys, counts = np.unique(np.concatenate(cells), return_counts=True)
    starts = np.searchsorted(keys, np.arange(len(texts) + 1, dtype=np.uint64) << shift)
    columns = (keys & np.uint64(2**bits - 1)).astype(np.int32)
    parts = (counts.astype(np.float32), columns, starts.astype(np.int32))
    return csr_array(parts, shape=(len(texts), 2**bits))


def inverse_frequency(counts: csr_array, min_rows: int = 2) -> NDArray[np.float32]:
    """Per column. It is zero, which drops the column, for n-grams in under `min_rows` rows."""
    rows = np.bincount(counts.indices, minlength=counts.shape[1])
    weights = np.log((1 + counts.shape[0]) / (1 + rows)) + 1
    return np.where(rows >= min_rows, weights, 0).astype(np.float32)


def tf_idf(counts: csr_array, idf: NDArray[np.float32]) -> csr_array:
    """Sublinear counts times `idf`, with each row scaled to length one."""
    values = (1 + np.log(counts.data)) * idf[counts.indices]
    row_of = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    lengths = np.sqrt(np.bincount(row_of, values**2, counts.shape[0])).astype(np.float32)
    values /= np.maximum(lengths, 1e-9)[row_of]
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def _mixed(hashes: Hashes) -> Hashes:
    hashes = hashes * _MIXER
    return (hashes ^ hashes >> np.uint64(31)) * _MIXER
