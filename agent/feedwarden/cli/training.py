"""`feedwarden train`, `evaluate` and `bench`, which the training package supplies.

It is found through an entry point, so that the service never imports it by name.
"""

from importlib.metadata import entry_points

import typer

commands = typer.Typer()
for entry in entry_points(group="feedwarden.commands"):
    commands.add_typer(entry.load())
