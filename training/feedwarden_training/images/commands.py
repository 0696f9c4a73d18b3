"""The `train` and `evaluate` sub-commands for images."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from feedwarden.errors import SetupError
from feedwarden_training.options import Data, OptionalData, Out, Start

train = typer.Typer()
evaluate = typer.Typer()

Part = Literal["quality", "ablation", "captions", "shortcuts", "ocr"]


@train.command("image")
def train_image(
    out: Out,
    data: OptionalData = None,
    labels: Annotated[
        Path | None,
        typer.Option(exists=True, help="Your labelled images: a file, or a folder per label."),
    ] = None,
    start: Start = None,
    vision: Annotated[
        str | None, typer.Option(help="Another vision encoder, by Hub name or folder.")
    ] = None,
    text: Annotated[
        str | None, typer.Option(help="Another text encoder, by Hub name or folder.")
    ] = None,
    tune: Annotated[
        int, typer.Option(min=0, help="Top layers of the vision encoder to fine-tune.")
    ] = 2,
    tune_text: Annotated[int, typer.Option(min=0, help="The same of the text encoder.")] = 0,
    epochs: Annotated[int, typer.Option(min=1, help="Of fine-tuning.")] = 2,
) -> None:
    """Build the image bundle from --data, or continue one on your --labels.

    Run again with the same arguments, it resumes.
    """
    from feedwarden.models.bundle import bundle_in_use
    from feedwarden.settings import load_settings
    from feedwarden_training.images import adaptation, corpus, recipe

    if tune_text and not tune:
        raise SetupError("--tune-text needs a --tune of at least 1")
    settings = load_settings()
    if labels and not (data or vision or text or tune_text):
        examples = adaptation.read_examples(labels, settings)
        quality = adaptation.adapt(
            start or bundle_in_use("image", settings), examples, out, settings
        )
    elif data and not (labels or start):
        options = recipe.Recipe(recipe.bases_with(vision, text), tune, tune_text, epochs)
        quality = recipe.train_image(corpus.training_examples(data), out, options, settings)
    else:
        raise SetupError("give either --data (with any encoders) or --labels (and maybe --from)")
    for measure, figure in quality.items():
        print(f"{measure}: {figure:.3f}")
    print(f"Wrote {out}. To use it, set `image` under [models.bundles].")


@evaluate.command("image")
def evaluate_image(
    data: Data,
    part: Annotated[Part | None, typer.Argument(help="Default: all.")] = None,
    sample: Annotated[
        int, typer.Option(min=1, help="Images per row of `captions`, `shortcuts` and `ocr`.")
    ] = 100,
) -> None:
    """Hate and target beside their baselines, the ablation, and checks on drawn images."""
    from feedwarden.settings import load_settings
    from feedwarden_training.images import evaluation, robustness

    settings = load_settings()
    if part in (None, "quality", "ablation"):
        evaluation.report(data, settings, ablation=part != "quality")
    for name, check in robustness.CHECKS.items():
        if part in (None, name):
            check(data, settings, sample)
