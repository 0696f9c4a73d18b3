"""The `evaluate file` sub-command."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from feedwarden.errors import SetupError
from feedwarden.events.post import Kind

evaluate = typer.Typer()
DEFAULT_PRECISION = 0.9
Task = Literal["sentiment", "offensive", "hate", "polarity", "target"]


@evaluate.command("file")
def evaluate_file(
    file: Annotated[str, typer.Argument(help="Labelled posts, a folder of images, or -.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The page to write.")] = Path(
        "report.html"
    ),
    kind: Annotated[Kind | None, typer.Option(help="The kind of posts that name none.")] = None,
    task: Annotated[
        Task | None, typer.Option(help="What a `label` column of 0 and 1 answers.")
    ] = None,
    precision: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            help="Propose alert thresholds that are right this often. "
            f"Default: {DEFAULT_PRECISION}, unless a budget is given.",
        ),
    ] = None,
    review_budget: Annotated[
        int | None,
        typer.Option(min=0, max=10_000, help="Propose thresholds for this many reviews in 10,000."),
    ] = None,
    base_rate: Annotated[
        float | None,
        typer.Option(
            min=0.0001,
            max=0.9999,
            help="The share of your feed that is offensive or hateful. Default: the file's.",
        ),
    ] = None,
    policy_out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the proposed policy here.")
    ] = None,
    bundle: Annotated[
        list[Path] | None,
        typer.Option(exists=True, file_okay=False, help="In place of the bundle in use."),
    ] = None,
    policy: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="In place of the policy in use."),
    ] = None,
    candidate_bundle: Annotated[
        list[Path] | None,
        typer.Option(exists=True, file_okay=False, help="A second bundle, to compare."),
    ] = None,
    candidate_policy: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A second policy, to compare.")
    ] = None,
) -> None:
    """Write an HTML report on your labelled posts. Exits with 1 if any row was left out."""
    from feedwarden.inputs.posts import read_labelled
    from feedwarden.policy.reading import load_policy
    from feedwarden.settings import load_settings
    from feedwarden_training.reports.page import print_summary, render
    from feedwarden_training.reports.proposal import Goal
    from feedwarden_training.reports.report import build_report
    from feedwarden_training.reports.scoring import score_rows, variant

    _check_outputs([out, policy_out], [Path(file), policy, candidate_policy])
    settings = variant(load_settings(), bundle or [], policy)
    candidate = None
    if candidate_bundle or candidate_policy:
        candidate = variant(settings, candidate_bundle or [], candidate_policy)
    rules = load_policy((candidate or settings).decisions.policy)
    if precision is None and review_budget is None:
        precision = DEFAULT_PRECISION

    cases, faults = score_rows(read_labelled(file, settings.input, kind, task), settings, candidate)
    for fault in faults:
        print(f"{file}: {fault}", file=sys.stderr)
    if not cases:
        raise SetupError(f"{file} has no labelled post to report on")
    goal = Goal(precision, review_budget)
    report = build_report(Path(file).name, cases, faults, rules, goal, base_rate)
    _write(out, render(report))
    print_summary(report)
    print(f"Wrote {out}.")
    if policy_out:
        _write(policy_out, report.proposal.toml)
        print(f"Wrote {policy_out}.")
    if faults:
        print(f"{len(faults):,} left out; the report covers every other row.", file=sys.stderr)
        raise typer.Exit(1)


def _check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """Before the scoring, which may take minutes."""
    taken = [each.resolve() for each in inputs if each]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise SetupError(f"{path} is named twice, and would be overwritten")
        if not path.parent.is_dir():
            raise SetupError(f"cannot write {path}: there is no folder {path.parent}")
        taken.append(path.resolve())


def _write(path: Path, content: str) -> None:
    try:
        path.write_text(content, "utf-8", errors="replace")
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from None
