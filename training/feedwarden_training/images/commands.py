"""The `train` and `evaluate` sub-commands for images."""

import typer

train = typer.Typer()
evaluate = typer.Typer()
