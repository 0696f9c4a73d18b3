"""Settings of the headline model, the translator and COMET."""

from feedwarden.settings.section import Section


class HeadlineSettings(Section):
    pass
