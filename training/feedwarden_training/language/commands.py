"""The `train` and `evaluate` sub-commands for the language detector."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from feedwarden_training.options import Data

train = typer.Typer()
evaluate = typer.Typer()


@train.command("language")
def train_language(
    data: Data,
    out: Annotated[
        Path, typer.Option(file_okay=False, help="The comment bundle to write `language/` into.")
    ],
) -> None:
    """Build the language detector from word frequencies and the train splits."""
    from feedwarden_training.language.lexicons import lexicons
    from feedwarden_training.language.recipe import write_model

    write_model(lexicons(data), out / "language")
    print(f"Wrote {out / 'language'}.")


@evaluate.command("language")
def evaluate_language(
    data: Data,
    split: Annotated[Literal["valid", "test"], typer.Option(help="Tune on valid only.")] = "test",
) -> None:
    """Code-mix precision and recall, languages found per set, and speed."""
    from feedwarden.settings import load_settings
    from feedwarden_training.language.evaluation import report

    report(data, load_settings(), split)
