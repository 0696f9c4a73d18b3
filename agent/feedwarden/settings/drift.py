"""Settings of drift detection."""

from feedwarden.settings.section import Section


class DriftSettings(Section):
    pass
