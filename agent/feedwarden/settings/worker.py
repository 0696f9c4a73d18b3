"""Settings of the stream worker."""

from feedwarden.settings.section import Section


class WorkerSettings(Section):
    host: str = "127.0.0.1"
    """The address of `/metrics`, `/healthz` and `/readyz`."""
    port: int = 9464
    """Their port."""
