"""The bytes of a post's image."""

import binascii

from feedwarden.errors import BadPost
from feedwarden.events.post import MAX_IMAGE_BYTES
from feedwarden.settings.fetch import FetchSettings


class ImageFetcher:
    def __init__(self, settings: FetchSettings) -> None:
        self._settings = settings

    async def read(self, image: str) -> bytes:
        """Raises `BadPost`."""
        if not image.startswith("data:"):
            raise BadPost("image_not_allowed", "`image` must be a data: URI")
        try:
            content = binascii.a2b_base64(image.partition(",")[2])
        except ValueError:
            raise BadPost("bad_image", "the data: URI is not base64") from None
        if len(content) > MAX_IMAGE_BYTES:
            raise BadPost("too_large", f"images are limited to {MAX_IMAGE_BYTES} bytes")
        return content

    async def close(self) -> None:
        """It holds nothing of its own."""
