"""English hate rows carried into French and Hindi, whose public sets label little or none.

Without them, nearly all rows with a verdict on hate in those languages are harmless, and the
encoder learns that the language itself is never hate.
"""

import random
from pathlib import Path

from feedwarden.models.contract import Hardware
from feedwarden.models.headline.generator import Generator, export_name, export_pretrained
from feedwarden.models.text.normalize import normalize
from feedwarden.settings.headlines import Seq2Seq
from feedwarden_training.comments import hinglish
from feedwarden_training.datasets import Row, read_rows
from feedwarden_training.store import stored

TRANSLATOR = Seq2Seq(model="google-t5/t5-base")
SOURCE = "dynahate"
"""It is written in plain sentences, which a small translator can carry over."""
ROWS = {"train": 9000, "valid": 800}
MOST_CHARS = 130


def translated_sets(data: Path, split: str, seed: int) -> dict[str, list[Row]]:
    """Empty if the data folder lacks the English set."""
    path = data / "comments" / SOURCE / f"{split}.jsonl.gz"
    if not path.exists():
        return {}
    rng = random.Random(seed)
    short = [row for row in read_rows(path, Row) if len(row.text) <= MOST_CHARS]
    plain = [row for row in short if hinglish.is_switchable(normalize(row.text))]
    for_french, for_hindi = (
        rng.sample(rows, min(len(rows), ROWS[split])) for rows in (short, plain)
    )
    return {
        f"{SOURCE}, machine-translated into French": _french(for_french),
        f"{SOURCE}, switched into Hindi": [
            Row(hinglish.switched(normalize(row.text), rng), row.label, "hi", row.task)
            for row in for_hindi
        ],
    }


def _french(rows: list[Row]) -> list[Row]:
    generator = Generator(export_pretrained(TRANSLATOR), Hardware())
    translations = stored(
        export_name(TRANSLATOR),
        [f"translate English to French: {row.text}" for row in rows],
        lambda prompts: [each.encode() for each in generator.generate(prompts)],
    )
    return [
        Row(text, row.label, "fr", row.task)
        for row, text in zip(rows, map(bytes.decode, translations), strict=True)
        # A translation that is much shorter or longer has dropped a clause, or repeats one.
        if 0.8 * len(row.text) <= len(text) <= 2 * len(row.text) and text != row.text
    ]
