"""`feedwarden run`."""

from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def run(
    shadow: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Run as a candidate: write only decisions, to <prefix>.decisions.NAME.",
        ),
    ] = None,
) -> None:
    """Run the worker until it is stopped. It waits for Kafka and Triton."""
    import os

    from feedwarden.settings import load_settings
    from feedwarden.stream.process import run_worker

    if shadow is not None:
        os.environ["FEEDWARDEN_WORKER_SHADOW"] = shadow
    raise typer.Exit(run_worker(load_settings()))
