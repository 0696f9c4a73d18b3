"""The options that several training and evaluation commands take."""

from pathlib import Path
from typing import Annotated

import typer

_DATA = typer.Option(exists=True, file_okay=False, help="The folder of public data sets.")
Data = Annotated[Path, _DATA]
OptionalData = Annotated[Path | None, _DATA]
Out = Annotated[Path, typer.Option(file_okay=False, help="The folder to write.")]
Start = Annotated[
    Path | None,
    typer.Option("--from", exists=True, help="The bundle to continue. Default: the one in use."),
]
