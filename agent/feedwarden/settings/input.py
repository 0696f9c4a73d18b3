"""Settings of the mapping from a feed's fields to a post's."""

from feedwarden.settings.section import Section


class InputSettings(Section):
    pass
