"""`feedwarden soak`."""

from typing import Annotated

import typer

soak = typer.Typer()


@soak.command("soak")
def run(
    posts: Annotated[int, typer.Option(min=1)] = 200_000,
    faults: Annotated[int, typer.Option(min=0, help="With 0, it shows whether memory grows.")] = 32,
    seed: int = 1,
) -> None:
    """Stream posts through two workers on throw-away services while breaking things.

    Exits 1 if any post is lost. The models are stand-ins that cost next to nothing.
    """
    from collections import Counter

    from feedwarden_training.soak.run import run_soak

    report = run_soak(posts, faults, seed)
    print(f"{report.posts:,} posts, {len(report.faults)} faults, seed {seed}")
    for fault, count in sorted(Counter(report.faults).items()):
        print(f"  {count} x {fault}")
    for breach, post_ids in report.breaches.items():
        print(f"{breach}: {len(post_ids):,}", *sorted(post_ids)[:5])
    print(f"repeated decisions: {report.duplicate_rate:.1%}")
    print(f"alerts: {report.alert_records:,} records for {report.alerted_posts:,} posts")
    print(f"dead-lettered posts: {report.dead_lettered:,}")
    peaks = (round(peak / 1e6) for peak in report.peak_worker_bytes)
    print("peak memory of a worker after each stage, in MB:", *peaks)
    raise typer.Exit(int(any(report.breaches.values())))
