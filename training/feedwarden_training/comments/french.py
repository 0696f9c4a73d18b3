"""Machine-translated rows for hate in French, which no public set labels.

Without them, the only French rows with a verdict on hate are harmless, and the encoder learns
that French is never hate.
"""

import random
from pathlib import Path

from feedwarden.models.contract import Hardware
from feedwarden.models.headline.generator import Generator, export_name, export_pretrained
from feedwarden.settings.headlines import Seq2Seq
from feedwarden_training.datasets import Row, read_rows
from feedwarden_training.store import stored

TRANSLATOR = Seq2Seq(model="google-t5/t5-small")
SOURCE = "dynahate"
"""It is written in plain sentences, which a small translator can carry over."""
NAME = f"{SOURCE}, machine-translated into French"
ROWS = {"train": 9000, "valid": 800}
MOST_CHARS = 130


def french_rows(data: Path, split: str, seed: int) -> list[Row]:
    """Empty if the data folder lacks the English set."""
    path = data / "comments" / SOURCE / f"{split}.jsonl.gz"
    if not path.exists():
        return []
    short = [row for row in read_rows(path, Row) if len(row.text) <= MOST_CHARS]
    rows = random.Random(seed).sample(short, min(len(short), ROWS[split]))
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
