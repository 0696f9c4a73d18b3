"""`feedwarden redrive`."""

from typing import Annotated

import typer

from feedwarden.errors import Cause

commands = typer.Typer()


@commands.command()
def redrive(
    cause: Annotated[Cause | None, typer.Option(help="Only dead letters with this cause.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Also those retried before.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and write nothing.")] = False,
) -> None:
    """Retry dead letters once their cause is fixed. Exits 1 if some could not be sent."""
    from feedwarden.settings import load_settings
    from feedwarden.stream.command import run_command
    from feedwarden.stream.redrive import redrive

    tally = run_command(redrive(load_settings(), cause, again=again, dry_run=dry_run))
    for title, counts in (
        ("Would be sent back" if dry_run else "Sent back", tally.sent),
        ("Still refused, and kept for the next run", tally.refused),
    ):
        causes = ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
        if counts or counts is tally.sent:
            print(f"{title}: {counts.total():,}" + (f" ({causes})" if causes else ""))
    if tally.passed_over:
        print(f"Passed over, as they hold no post: {tally.passed_over:,}")
    for letter in tally.gone:
        print(f"No longer in Kafka: post {letter.post_id!r}, {letter.source}")
    if tally.refused or tally.gone:
        raise typer.Exit(1)
