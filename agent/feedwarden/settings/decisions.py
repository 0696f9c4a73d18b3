"""Settings of what decides, and what a decision holds."""

from pydantic import FilePath

from feedwarden.settings.section import Section


class DecisionSettings(Section):
    policy: FilePath | None = None
    """A policy file to use in place of the default one."""
    include_text: bool = False
    """Copy the post's text, or the text read in its image, into its decision."""
    include_knowledge: bool = False
    """Copy COMET's inferences into a headline's decision. They are guesses about real people."""
