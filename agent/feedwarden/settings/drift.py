"""Settings of drift detection."""

from pydantic import Field, PositiveFloat

from feedwarden.settings.section import Section


class DriftSettings(Section):
    enabled: bool = True
    """Watch for drift. Workers pool their counts in Redis."""
    history: str = "default"
    """The name of the pooled counts. Change it to learn the reference afresh."""
    window: int = Field(default=7000, ge=100)
    """How many of the latest posts of a kind are tested. Fewer than this in a day: no test."""
    reference: int = Field(default=10_000, ge=100)
    """The fewest earlier posts that they are compared with."""
    min_ratio: float = Field(default=2, gt=1)
    """The smallest change reported, as a ratio of odds: 2 is from 1% to 2%, or to 0.5%."""
    min_label_change: float = Field(default=0.002, ge=0, lt=1)
    """The smallest change reported in a label's or an action's share of posts."""
    min_mix_change: float = Field(default=0.05, ge=0, lt=1)
    """The smallest change reported in a language's or a score band's share."""
    half_life_days: PositiveFloat = 7
    """The age at which a post counts half in the reference."""
    accept_hours: PositiveFloat = 6
    """A change that lasts this long becomes the new reference."""
    interval: PositiveFloat = 5
    """Seconds between a worker's visits to Redis."""
