"""The frozen encoder, with its vectors kept on disk."""

from collections.abc import Sequence

import numpy as np

from feedwarden.models.bundle import BaseModel
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.heads import MAX_TOKENS, Array
from feedwarden.models.text.encoder import TextEncoder, export_name, precision_for
from feedwarden_training.store import stored


class StoredEncoder:
    """The encoder exactly as it is served."""

    def __init__(self, base: BaseModel, hardware: Hardware) -> None:
        self._encoder = TextEncoder.frozen(base, hardware, MAX_TOKENS)
        self._name = export_name(base, precision_for(hardware), str(MAX_TOKENS))

    def encode(self, texts: Sequence[str]) -> Array:
        rows = stored(self._name, texts, lambda new: [*map(bytes, self._encoder.encode(new))])
        return np.stack([np.frombuffer(row, np.float32) for row in rows])
