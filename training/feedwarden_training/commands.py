"""Gather each area's sub-commands under `train` and `evaluate`."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from feedwarden_training.bench.commands import bench
from feedwarden_training.preparation import prepare
from feedwarden_training.soak.commands import soak

_AREAS = ("comments", "language", "headlines", "images", "reports")
_BUNDLED = ("comments", "headlines", "images")

train = typer.Typer(
    help="Build a bundle, or continue one on your labels.", callback=prepare, no_args_is_help=True
)
evaluate = typer.Typer(help="Measure quality.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(train, name="train")
commands.add_typer(evaluate, name="evaluate")
commands.add_typer(bench)
commands.add_typer(soak)
for area in _AREAS:
    module = import_module(f"{__package__}.{area}.commands")
    for name, group in (("train", train), ("evaluate", evaluate)):
        if hasattr(module, name):
            group.add_typer(getattr(module, name))


@evaluate.callback(invoke_without_command=True)
def every_bundle(
    context: typer.Context,
    data: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Report on every bundle, with this data."),
    ] = None,
) -> None:
    """Measure quality: of every bundle with --data, or of one thing with a command."""
    prepare()
    if context.invoked_subcommand is None and data:
        from feedwarden.settings import load_settings

        for area in _BUNDLED:
            import_module(f"{__package__}.{area}.evaluation").report(data, load_settings())
