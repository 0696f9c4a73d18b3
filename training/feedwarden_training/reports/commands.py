"""The `evaluate file` sub-command."""

import typer

evaluate = typer.Typer()
