"""The `train` and `evaluate` sub-commands for comments."""

import shutil
from pathlib import Path
from typing import Annotated, Literal

import typer

from feedwarden.errors import SetupError
from feedwarden_training.options import Data, OptionalData, Out, Start

train = typer.Typer()
evaluate = typer.Typer()

Base = Annotated[str | None, typer.Option(help="An encoder, by Hub name or folder.")]


@train.command("comment")
def train_comment(
    out: Out,
    data: OptionalData = None,
    labels: Annotated[
        Path | None, typer.Option(exists=True, help="Your labelled comments.")
    ] = None,
    task: Annotated[
        Literal["sentiment", "offensive", "hate"] | None,
        typer.Option(help="What a `label` column of 0 and 1 answers."),
    ] = None,
    start: Start = None,
    base: Base = None,
    language: Annotated[
        list[str] | None, typer.Option(help="Add --base to the bundle, for this language only.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Default: 1, or 2 with --labels.")
    ] = None,
    seed: int = 13,
) -> None:
    """Build the comment bundle from --data, or continue one on your --labels.

    Run again with the same arguments, it resumes.
    """
    from feedwarden.models.bundle import bundle_in_use
    from feedwarden.settings import load_settings
    from feedwarden_training.comments import adaptation, evaluation, recipe
    from feedwarden_training.comments.finetune import FineTuning
    from feedwarden_training.labelled import labelled_posts

    if bool(data) == bool(labels) or (labels and (base or language)) or (language and not base):
        raise SetupError("give either --labels, or --data (with --base, and then maybe --language)")
    settings = load_settings()
    start = start or bundle_in_use("comment", settings)
    if out.resolve() == start.resolve():
        raise SetupError("--out must not be the bundle that training starts from")
    if labels:
        posts = labelled_posts(labels, settings, "comment", task)
        shutil.copytree(start, out, dirs_exist_ok=True)
        adaptation.adapt(posts, start, out, epochs or 2, seed)
    elif data:
        chosen = {"base": _absolute(base), "revision": None} if base else {}
        options = FineTuning(**chosen, epochs=epochs or 1, seed=seed)  # type: ignore[arg-type]
        if language:
            shutil.copytree(start, out, dirs_exist_ok=True)
            recipe.add_specialist(data, out, options, set(language))
        else:
            shutil.copytree(start / "language", out / "language", dirs_exist_ok=True)
            recipe.train_bundle(data, out, options)
        models = settings.models.model_copy(update={"bundles": {"comment": out}})
        recipe.record_quality(
            out, evaluation.report(data, settings.model_copy(update={"models": models}))
        )
    print(f"Wrote {out}. To use it, set `comment` under [models.bundles].")


@train.command("encoder")
def train_encoder(
    files: Annotated[list[Path], typer.Argument(exists=True, help="Texts, a file per language.")],
    out: Out,
    base: Annotated[
        str | None, typer.Option(help="The model to continue. Default: from scratch.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1)] = 1,
    layers: Annotated[int, typer.Option(min=2, help="From scratch.")] = 12,
    heads: Annotated[int, typer.Option(min=1, help="From scratch; each is 64 wide.")] = 12,
    vocabulary: Annotated[int, typer.Option(min=100, help="From scratch.")] = 40_000,
    seed: int = 13,
) -> None:
    """Pretrain an encoder on unlabelled text, for `train comment --base`."""
    from feedwarden.settings import load_settings
    from feedwarden_training.comments.pretraining import Pretraining, pretrain
    from feedwarden_training.labelled import unlabelled_texts

    corpora = [unlabelled_texts(file, load_settings()) for file in files]
    options = Pretraining(base, epochs, layers, 64 * heads, vocabulary, seed)
    before, after = pretrain(corpora, options, out)
    print(f"Wrote {out}. Masked loss on held-out text: {before:.2f} before, {after:.2f} after.")


@evaluate.command("comment")
def evaluate_comment(data: Data, split: Literal["valid", "test"] = "test") -> None:
    """Macro-F1 per set, the functional suites, and the policy's actions on ordinary text."""
    from feedwarden.settings import load_settings
    from feedwarden_training.comments.evaluation import report

    report(data, load_settings(), split)


def _absolute(base: str) -> str:
    """The bundle names its base, and is used from other folders."""
    return str(Path(base).resolve()) if Path(base).is_dir() else base
