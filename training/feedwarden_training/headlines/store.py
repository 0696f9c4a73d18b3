"""Keep the frozen models' outputs on disk, so that a recipe resumes and repeats cheaply."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from feedwarden.cache_folder import cache_folder
from feedwarden.models.bundle import BaseModel
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.heads import MAX_TOKENS, Array
from feedwarden.models.text.encoder import TextEncoder, export_name, precision_for

log = logging.getLogger(__name__)
_CHUNK = 2048


def stored(
    model: str, texts: Sequence[str], compute: Callable[[list[str]], Sequence[bytes]]
) -> list[bytes]:
    """Per text, what `compute` gives or gave before. `model` must change whenever that would."""
    with closing(sqlite3.connect(cache_folder("training") / f"{model}.sqlite", timeout=60)) as file:
        file.execute("CREATE TABLE IF NOT EXISTS outputs (text TEXT PRIMARY KEY, output BLOB)")
        query = "SELECT text, output FROM outputs WHERE text = ?"
        known = dict(row for text in set(texts) for row in file.execute(query, [text]))
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        for start in range(0, len(missing), _CHUNK):
            chunk = missing[start : start + _CHUNK]
            outputs = dict(zip(chunk, compute(chunk), strict=True))
            with file:
                file.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", outputs.items())
            known |= outputs
            log.info("%s: %d of %d texts", model, start + len(chunk), len(missing))
    return [known[text] for text in texts]


class StoredEncoder:
    """The encoder exactly as it is served."""

    def __init__(self, base: BaseModel, hardware: Hardware) -> None:
        self._encoder = TextEncoder.frozen(base, hardware, MAX_TOKENS)
        self._name = export_name(base, precision_for(hardware), str(MAX_TOKENS))

    def encode(self, texts: Sequence[str]) -> Array:
        rows = stored(self._name, texts, lambda new: [*map(bytes, self._encoder.encode(new))])
        return np.stack([np.frombuffer(row, np.float32) for row in rows])
