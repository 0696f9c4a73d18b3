"""The `feedwarden` command. A command imports what it needs when it runs, so help is instant."""

import sys

import typer

from feedwarden.errors import SetupError

app = typer.Typer(
    help="Streaming moderation of comments, headlines and images.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables would show posts and secrets.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    from importlib import import_module
    from pkgutil import iter_modules

    for module in iter_modules(__path__):
        command = import_module(f"{__name__}.{module.name}")
        if hasattr(command, "commands"):
            app.add_typer(command.commands)
    try:
        app()
    except SetupError as error:
        print(f"feedwarden: {error}", file=sys.stderr)
        sys.exit(2)
