"""Fill the cache ahead of first use, by the same code that would fill it then."""

from feedwarden.engines.local import LocalEngine
from feedwarden.models.bundle import bundle_in_use
from feedwarden.models.catalog import MODEL_NAMES, spec_of
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.translator import forget_failures
from feedwarden.pipelines.headline import missing_translators
from feedwarden.services.kafka import java_home, kafka_jars
from feedwarden.services.progress import console
from feedwarden.services.prometheus import prometheus_server
from feedwarden.services.redis import redis_server
from feedwarden.settings import Settings

_OWN_GPU_FILES = ("comment", "headline", "image")
"""The translator and COMET run the same files on either device."""


def fetch_services() -> None:
    with console.status("Fetching the services"):
        for fetch in (java_home, kafka_jars, redis_server, prometheus_server):
            fetch()


async def fetch_models(settings: Settings) -> dict[str, str]:
    """Load and try each model on the CPU. Returns why any translator is missing, by direction."""
    forget_failures()
    models = settings.models.model_copy(update={"device": "cpu"})
    engine = LocalEngine(settings.model_copy(update={"models": models}))
    for name in MODEL_NAMES:
        with console.status(f"Preparing the {name} model"):
            spec = spec_of(name)
            await engine.run(spec, [spec.probe])
        console.print(f"The {name} model is ready")
    return await missing_translators(engine, settings)


def export_for_gpu(settings: Settings) -> None:
    for name in _OWN_GPU_FILES:
        with console.status(f"Exporting the {name} model for the GPU"):
            bundle = bundle_in_use(name, settings)
            spec_of(name).load(bundle, settings, Hardware("cuda", emulated=True))
        console.print(f"The {name} model is ready for the GPU")
