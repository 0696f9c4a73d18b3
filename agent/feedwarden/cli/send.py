"""`feedwarden send`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from feedwarden.events.post import Kind

if TYPE_CHECKING:
    from collections.abc import Iterator

    from feedwarden.events.post import Post

commands = typer.Typer()


@commands.command()
def send(
    file: Annotated[str, typer.Argument(help="A file of posts, a folder of images, or -.")],
    kind: Annotated[Kind | None, typer.Option(help="The kind of posts that name none.")] = None,
    topic: Annotated[str | None, typer.Option(help="In place of the mixed input topic.")] = None,
) -> None:
    """Produce posts to Kafka. A bad row is reported, and sent on to be dead-lettered."""
    from feedwarden.events.post import MAX_POST_BYTES
    from feedwarden.inputs.posts import BadRow, read_posts
    from feedwarden.settings import load_settings
    from feedwarden.stream.command import command_runner
    from feedwarden.stream.sending import Sender

    settings = load_settings()
    sender, bad_rows = Sender(settings, topic), 0

    def posts() -> "Iterator[Post | bytes]":
        nonlocal bad_rows
        for row in read_posts("-" if file == "-" else Path(file), settings.input, kind):
            if isinstance(row, BadRow):
                bad_rows += 1
                print(f"{file}: {row}", file=sys.stderr)
                yield row.raw[: MAX_POST_BYTES + 1]
            else:
                yield row

    try:
        with command_runner() as runner:
            sender.send_as_read(posts(), runner)
    finally:
        if sender.sent:
            print(f"Sent {sender.sent:,} records to {sender.topic}.", file=sys.stderr)
    if bad_rows:
        print(f"{bad_rows:,} of them are not valid posts.", file=sys.stderr)
        raise typer.Exit(1)
