"""`feedwarden bench`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

bench = typer.Typer()
Work = Literal["comments", "start", "stream", "worker", "headlines", "images"]
_POSTS = {
    "comments": 2048,
    "start": 1,
    "stream": 3072,
    "worker": 24_000,
    "headlines": 32,
    "images": 9,
}


@bench.command("bench")
def run(
    data: Annotated[Path, typer.Option(exists=True, file_okay=False, help="The data sets.")],
    work: Annotated[Work | None, typer.Argument(help="Default: all.")] = None,
    posts: Annotated[int | None, typer.Option(min=16, help="Posts in each round.")] = None,
    rounds: Annotated[int, typer.Option(min=1)] = 3,
) -> None:
    """Time Feedwarden and its peers in turn, on the same cores and the same real posts."""
    from importlib import import_module

    from feedwarden.settings import load_settings
    from feedwarden_training.bench.timing import report
    from feedwarden_training.preparation import prepare

    prepare()
    settings, comparisons = load_settings(), []
    for name in [work] if work else _POSTS:
        compare = import_module(f"{__package__}.{name}").compare
        comparisons += compare(data, settings, posts or _POSTS[name], rounds)
    report(comparisons)
