"""`feedwarden up`"""

import signal
from contextlib import suppress

import typer

commands = typer.Typer()


@commands.command()
def up() -> None:
    """Run Kafka, Redis, Triton and Prometheus on this machine until stopped."""
    from feedwarden.cache_folder import cache_folder
    from feedwarden.services.progress import console
    from feedwarden.services.stack import Stack
    from feedwarden.settings import load_settings

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    folder = cache_folder("up")
    with suppress(KeyboardInterrupt), Stack(load_settings(), folder) as stack:
        console.print(f"Data and logs are in {folder}")
        console.print("Start a worker with `feedwarden run`. Ctrl-C stops the services.")
        stack.watch()
