"""`feedwarden tail`."""

import sys
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def tail(
    topic: Annotated[
        str, typer.Argument(help="A topic, with or without the prefix: alerts, dead-letters, ...")
    ] = "decisions",
    last: Annotated[
        int | None, typer.Option(min=0, help="Start this many records back in each partition.")
    ] = None,
    follow: Annotated[bool, typer.Option(help="Wait for new records.")] = True,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
) -> None:
    """Print a topic's records, one to a line, from its start. It commits nothing."""
    from feedwarden.settings import load_settings
    from feedwarden.stream import tailing
    from feedwarden.stream.command import run_command

    settings = load_settings()

    async def show() -> None:
        name, left = await tailing.full_name(settings, topic), count
        async with tailing.tail(settings.kafka, [name], last=last, follow=follow) as batches:
            async for records in batches:
                shown = records[:left]
                sys.stdout.buffer.write(b"".join(tailing.as_line(each.value) for each in shown))
                sys.stdout.buffer.flush()
                if left and not (left := left - len(shown)):
                    return

    run_command(show())
