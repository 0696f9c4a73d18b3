"""A report as one HTML page, and as a few lines for the terminal."""

from typing import get_args

from jinja2 import Environment, PackageLoader, StrictUndefined

from feedwarden.events.decision import Action
from feedwarden_training.reports.report import Report
from feedwarden_training.tables import print_table


def render(report: Report) -> str:
    """Every value is escaped, and the page's own policy forbids scripts and requests."""
    environment = Environment(
        loader=PackageLoader("feedwarden_training.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": _figure, "share": _share, "amount": _amount}
    return environment.get_template("report.html").render(report=report, actions=get_args(Action))


def print_summary(report: Report) -> None:
    rows = []
    for section in report.sections:
        total = section.figures[0]
        scores = map(_figure, (total.macro_f1, total.forced_f1))
        rows.append((section.kind, section.task, total.posts, total.unlabelled, *scores))
    print_table("Quality", ("Kind", "Task", "Posts", "No label", "Macro-F1", "Forced"), rows)
    for each in report.proposal.suggestions:
        if each.proposed is not None:
            line = f"Rule {each.rule.name}: {each.rule.min_score} now, {each.proposed} proposed"
            if each.effect and each.effect.flagged:
                least = _figure(each.effect.least_precision)
                line += f"; precision {_figure(each.effect.precision)}, at least {least}"
            print(f"{line}.")
        elif each.why_kept:
            print(f"Rule {each.rule.name} is kept: {each.why_kept}.")
    if report.changes:
        print(f"The candidate changes {report.changes.posts:,} of {len(report.cases):,} actions.")


def _figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.2%}" if 0 < value < 0.01 else f"{value:.1%}"


def _amount(value: float) -> str:
    return f"{value:.1f}" if value < 10 and value % 1 else f"{value:,.0f}"
