"""Settings of the image model."""

from typing import Annotated

from pydantic import Field, FilePath

from feedwarden.settings.section import Section


class ImageSettings(Section):
    frames: Annotated[int, Field(ge=2, le=32)] = 6
    """The most frames of an animation that are assessed. Each costs as much as an image."""
    tesseract: FilePath | None = None
    """A Tesseract with eng, rus, hin, tam, kan and mal, in place of conda-forge's."""
