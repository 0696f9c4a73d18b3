"""`feedwarden demo`."""

import sys
from typing import Annotated

import typer

from feedwarden.errors import SetupError
from feedwarden.events.post import Kind, Post

commands = typer.Typer()


@commands.command()
def demo(
    file: Annotated[
        str | None, typer.Argument(help="Your posts, in place of the built-in feed.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="The kind of posts that name none.")] = None,
) -> None:
    """Stream posts through local Kafka, Triton and Redis, and show the decisions.

    When piped, it prints only decisions, as JSON Lines. Exits with 1 if a post of FILE is refused.
    """
    from itertools import chain, islice

    from feedwarden.demo.show import show
    from feedwarden.inputs.posts import BadRow, read_posts
    from feedwarden.policy.reading import load_policy
    from feedwarden.settings import load_settings

    try:
        from feedwarden.demo.feed import built_in_feed
    except ModuleNotFoundError as error:
        raise SetupError.missing_extra("local", error) from error

    settings = load_settings()
    load_policy(settings.decisions.policy)
    if file is None:
        show(built_in_feed(), settings, paced=sys.stdout.isatty())
        return

    def reported(row: Post | BadRow) -> Post | BadRow:
        if isinstance(row, BadRow):
            print(f"{file}: {row}", file=sys.stderr)
        return row

    rows = map(reported, read_posts(file, settings.input, kind))
    # A file that cannot be read is refused before any service starts.
    first = list(islice(rows, 1))
    if show(chain(first, rows), settings, paced=False):
        raise typer.Exit(1)
