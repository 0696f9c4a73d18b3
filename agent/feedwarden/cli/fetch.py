"""`feedwarden fetch`"""

import typer

commands = typer.Typer()


@commands.command()
def fetch(
    services: bool = typer.Option(True, help="Also fetch Kafka, Redis and Prometheus."),
    gpu: bool = typer.Option(False, help="Also export the GPU's files. This needs no GPU."),
    strict: bool = typer.Option(False, help="Fail if a translator cannot be fetched."),
) -> None:
    """Download and export everything now, so that nothing later needs the network."""
    import asyncio

    from feedwarden.cache_folder import cache_folder
    from feedwarden.errors import SetupError
    from feedwarden.services.progress import console
    from feedwarden.settings import load_settings

    try:
        from feedwarden.services import ahead
    except ModuleNotFoundError as error:
        raise SetupError.missing_extra("models", error) from error

    settings = load_settings()
    if services:
        ahead.fetch_services()
    missing = asyncio.run(ahead.fetch_models(settings))
    if missing:
        lacking = f"no translator could be fetched for {', '.join(missing)}"
        if strict:
            raise SetupError(lacking)
        console.print(f"Warning: {lacking}")
    if gpu:
        ahead.export_for_gpu(settings)
    console.print(f"Ready to work offline. The files are in {cache_folder()}")
