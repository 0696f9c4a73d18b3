"""`feedwarden schema`."""

from typing import Annotated, Literal

import typer

commands = typer.Typer()


@commands.command()
def schema(
    record: Annotated[Literal["post", "decision", "alert", "dead-letter"], typer.Argument()],
) -> None:
    """Print a record's JSON Schema."""
    from feedwarden.events.schemas import schema_text

    print(schema_text(record), end="")
