"""`feedwarden settings`."""

import typer

commands = typer.Typer()


@commands.command()
def settings() -> None:
    """Print every setting with its default and meaning."""
    from feedwarden.settings.reference import reference

    print(reference(), end="")
