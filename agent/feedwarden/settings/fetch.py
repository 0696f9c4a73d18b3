"""Settings of images given by URL."""

from feedwarden.settings.section import Section


class FetchSettings(Section):
    hosts: list[str] = []
    """The only hosts that images are fetched from."""
