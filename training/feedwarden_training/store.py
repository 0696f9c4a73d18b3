"""Keep the frozen models' outputs on disk, so that a recipe resumes and repeats cheaply."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing

from feedwarden.cache_folder import cache_folder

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
