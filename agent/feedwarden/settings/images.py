"""Settings of the image model."""

from feedwarden.settings.section import Section


class ImageSettings(Section):
    pass
