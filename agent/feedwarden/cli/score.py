"""`feedwarden score`."""

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from feedwarden.errors import BadPost, SetupError
from feedwarden.events.decision import Decision
from feedwarden.events.post import Kind, Post, as_post

if TYPE_CHECKING:
    from feedwarden.inputs.posts import BadRow

commands = typer.Typer()
Writer = Callable[[list[tuple[Post, Decision]]], None]


@commands.command()
def score(
    file: Annotated[
        str | None, typer.Argument(help="A file of posts, a folder of images, or - for stdin.")
    ] = None,
    text: Annotated[list[str] | None, typer.Option(help="A post's text. May be repeated.")] = None,
    kind: Annotated[Kind | None, typer.Option(help="The kind of posts that name none.")] = None,
    lang: Annotated[str | None, typer.Option(help="The language of --text, if known.")] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Write CSV for a spreadsheet.")] = False,
    json: Annotated[
        bool, typer.Option("--json", help="Write JSON Lines to a terminal too.")
    ] = False,
) -> None:
    """Decide on posts with no services, in input order. Exits with 1 if any row was refused."""
    from feedwarden.inputs.posts import BadRow, read_with_lines
    from feedwarden.moderator import BATCH_CHARS, BATCH_POSTS, Moderator
    from feedwarden.read_ahead import read_ahead
    from feedwarden.settings import load_settings

    if (file is None) == (text is None):
        raise SetupError("give a file, or - for stdin, or --text")
    settings = load_settings()
    rows = read_with_lines(file, settings.input, kind) if file else _given(text or [], kind, lang)
    write = (
        _csv_writer() if csv else _table_writer() if sys.stdout.isatty() and not json else _lines
    )
    refused = 0
    with Moderator(settings) as moderator:
        for batch in read_ahead(rows, lambda row: row[1].size, BATCH_POSTS, BATCH_CHARS):
            outcomes = iter(moderator.assess(row for _, row in batch if isinstance(row, Post)))
            decided, faults = [], []
            for line, row in batch:
                if isinstance(row, BadRow):
                    faults.append(row)
                elif isinstance(outcome := next(outcomes), Decision):
                    decided.append((row, outcome))
                else:
                    faults.append(BadRow(line, row.id, outcome.cause, outcome.detail, b""))
            write(decided)
            sys.stdout.flush()
            for fault in faults:
                print(f"{file or '--text'}: {fault}", file=sys.stderr)
            refused += len(faults)
    if refused:
        print(f"{refused:,} refused; every other post has its decision.", file=sys.stderr)
        raise typer.Exit(1)


def _given(
    texts: list[str], kind: Kind | None, lang: str | None
) -> "Iterable[tuple[int, Post | BadRow]]":
    try:
        return [
            (at, as_post({"id": at, "text": text, "lang": lang}, kind))
            for at, text in enumerate(texts, 1)
        ]
    except BadPost as fault:
        raise SetupError(f"--text: {fault}") from None


def _lines(decided: list[tuple[Post, Decision]]) -> None:
    from msgspec.json import Encoder

    sys.stdout.buffer.write(Encoder().encode_lines([decision for _, decision in decided]))


def _csv_writer() -> Writer:
    from feedwarden.inputs.decision_table import DecisionTable

    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    table = DecisionTable(sys.stdout)

    def write(decided: list[tuple[Post, Decision]]) -> None:
        for _, decision in decided:
            table.write(decision)

    return write


def _table_writer() -> Writer:
    from rich.console import Console

    from feedwarden.terminal.decisions import decision_row, decision_table

    console, headed = Console(), False

    def write(decided: list[tuple[Post, Decision]]) -> None:
        nonlocal headed
        if decided:
            rows = (decision_row(decision, post.text) for post, decision in decided)
            console.print(decision_table(rows, header=not headed))
            headed = True

    return write
