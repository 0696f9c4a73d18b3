"""Read one line in Latin, Greek, Chinese or Japanese script."""

from typing import NamedTuple

import numpy as np
from cv2.typing import MatLike

from feedwarden.models.contract import Hardware
from feedwarden.models.image.ocr.detection import network_input
from feedwarden.models.image.ocr.networks import recogniser_file
from feedwarden.models.runtime import open_session

LINE_HEIGHT = 48
SQUEEZE = 0.85
"""Lines are read this much narrower than they are, which is faster and as accurate."""
_STEP_PIXELS = 8


class Line(NamedTuple):
    text: str
    confidence: float
    silence: float = 0.0
    """The longest stretch that gave no character, in line heights. The network passes over the
    scripts that it does not know, and is sure of whatever is left."""


class Recogniser:
    def __init__(self, hardware: Hardware) -> None:
        self._session = open_session(recogniser_file(hardware), hardware)
        listed = self._session.get_modelmeta().custom_metadata_map["character"]
        self._characters = ["", *listed.rstrip("\n").split("\n"), " "]

    def read(self, strip: MatLike) -> Line:
        """`strip` is RGB, `LINE_HEIGHT` high, and narrowed by `SQUEEZE`."""
        steps = self._session.run(None, {"x": network_input(strip)})[0][0]
        best = steps.argmax(axis=1)
        # CTC: class 0 is a blank, and a run of one class is one character.
        starts = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        printed = starts[best[starts] != len(self._characters) - 1]
        longest = np.diff(printed, prepend=0, append=len(best)).max()
        silence = float(longest * _STEP_PIXELS / SQUEEZE / LINE_HEIGHT)
        if not printed.size:
            return Line("", 0.0, silence)
        text = "".join(self._characters[each] for each in best[starts])
        return Line(text.strip(), float(steps[printed, best[printed]].mean()), silence)
