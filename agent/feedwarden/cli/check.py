"""`feedwarden check`."""

import typer

commands = typer.Typer()
_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@commands.command()
def check() -> None:
    """Try the settings, policy, Kafka, Redis and each model, and say how to fix what is wrong."""
    from feedwarden.errors import SetupError
    from feedwarden.settings import load_settings
    from feedwarden.stream.command import run_command
    from feedwarden.stream.diagnosis import Finding, diagnose

    findings: list[Finding] = []

    def show(finding: Finding) -> None:
        findings.append(finding)
        level = typer.style(f"{finding.level:<8}", fg=_COLOURS[finding.level])
        typer.echo(f"{level}{finding.subject:<18}{finding.message}")

    async def show_all() -> None:
        try:
            settings = load_settings()
        except SetupError as error:
            show(Finding("error", "settings", str(error)))
            return
        show(Finding("ok", "settings", "valid"))
        async for finding in diagnose(settings):
            show(finding)

    run_command(show_all())
    raise typer.Exit(int(any(finding.level == "error" for finding in findings)))
