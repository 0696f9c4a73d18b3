"""The `train` and `evaluate` sub-commands for headlines, COMET and the translators."""

from pathlib import Path
from typing import Annotated

import typer

from feedwarden_training.options import Data, OptionalData, Out, Start

train = typer.Typer()
evaluate = typer.Typer()

Base = Annotated[str | None, typer.Option(help="Another base model, by Hub name or folder.")]


@train.command("headline")
def train_headline(
    out: Out,
    data: OptionalData = None,
    labels: Annotated[
        Path | None, typer.Option(exists=True, help="Your headlines, each with a `polarity`.")
    ] = None,
    start: Start = None,
    base: Base = None,
) -> None:
    """Build the headline bundle from --data, or continue one on your --labels."""
    from feedwarden.errors import SetupError
    from feedwarden.models.bundle import BaseModel
    from feedwarden.settings import load_settings

    settings = load_settings()
    if labels and not (data or base):
        from feedwarden.models.bundle import bundle_in_use
        from feedwarden_training.headlines.adaptation import adapt

        quality = adapt(start or bundle_in_use("headline", settings), labels, out, settings)
        before, after = quality.values()
        print(f"Macro-F1 on a held-out fifth of your rows: {before:.3f} before, {after:.3f} after.")
    elif data and not (labels or start):
        from feedwarden_training.headlines import recipe

        recipe.train_headline(data, out, BaseModel(base) if base else recipe.BASE, settings)
    else:
        raise SetupError("give either --data (and maybe --base) or --labels (and maybe --from)")
    print(f"Wrote {out}. To use it, set `headline` under [models.bundles].")


@train.command("comet")
def train_comet(
    data: Data, out: Out, base: Base = None, epochs: Annotated[int, typer.Option(min=1)] = 3
) -> None:
    """Distil COMET into a T5 model with a two-layer decoder."""
    from feedwarden.models.bundle import BaseModel
    from feedwarden.settings import load_settings
    from feedwarden_training.headlines import comet

    comet.train_comet(data, out, BaseModel(base) if base else comet.BASE, epochs, load_settings())
    print(f"Wrote {out}. To use it, set `comet` under [models.bundles].")


@evaluate.command("headline")
def evaluate_headline(data: Data) -> None:
    """Polarity beside its baselines, agreement between languages, and abstention."""
    from feedwarden.settings import load_settings
    from feedwarden_training.headlines.evaluation import report

    report(data, load_settings())


@evaluate.command("knowledge")
def evaluate_knowledge(data: Data) -> None:
    """What commonsense knowledge adds to headline polarity, and what it costs."""
    from feedwarden.settings import load_settings
    from feedwarden_training.headlines.evaluation import report_knowledge

    report_knowledge(data, load_settings())


@evaluate.command("headline-paper")
def evaluate_paper(
    data: Data,
    base: Base = None,
    english: Annotated[
        str, typer.Option(help="The English set, which must hold `knowledge`.")
    ] = "icbait_mediabias",
) -> None:
    """Train and test the headline paper's four networks on its own data, per language."""
    from feedwarden.models.bundle import BaseModel
    from feedwarden.settings import load_settings
    from feedwarden_training.headlines.protocol import report_protocol
    from feedwarden_training.headlines.recipe import BASE

    report_protocol(data, BaseModel(base) if base else BASE, english, load_settings())


@evaluate.command("comet")
def evaluate_comet(data: Data) -> None:
    """ROUGE-L of the COMET in use, beside each relation's commonest tail."""
    from feedwarden.settings import load_settings
    from feedwarden_training.headlines.comet import report_comet

    report_comet(data, load_settings())


@evaluate.command("translator")
def evaluate_translator(
    data: Data, every: Annotated[int, typer.Option(min=1, help="Use every n-th sentence.")] = 1
) -> None:
    """chrF of each configured translator, both ways."""
    from feedwarden.settings import load_settings
    from feedwarden_training.headlines.translation import report_translators

    report_translators(data, load_settings(), every)
