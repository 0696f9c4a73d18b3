"""Find lines of text, at a resolution that follows the picture's size."""

from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import MatLike

from feedwarden.models.contract import Hardware
from feedwarden.models.image.ocr.networks import detector_file
from feedwarden.models.runtime import open_session

_SHORT_SIDE = 736
_SMALLEST_LONG_SIDE = 640
"""The network misses crowded lines in a smaller picture, so that is enlarged, at most twice."""
_STRIDE = 32
_TILE, _OVERLAP = 1472, 96
"""A long picture is searched in overlapping pieces, which bounds the network's memory."""
_INK, _SURE, _GROWTH = 0.2, 0.4, 1.6
"""The thresholds for a pixel and for a line, and how far a line's core is widened."""


@dataclass(frozen=True)
class Box:
    """A rectangle around a line, in the picture's pixels. `angle` is that of its long side."""

    x: float
    y: float
    length: float
    height: float
    angle: float

    @property
    def span(self) -> float:
        """The length in line heights. One holds two or three Latin letters."""
        return self.length / self.height

    def cut(self, pixels: MatLike, height: int, stretch: float = 1.0) -> MatLike:
        """The line made level, `height` pixels high, and `stretch` times its natural width."""
        # Warping samples without averaging, so large text is shrunk in a second step.
        scale = max(1.0, height / self.height)
        size = max(1, round(self.length * scale)), max(1, round(self.height * scale))
        warp = cv2.getRotationMatrix2D((self.x, self.y), self.angle, scale)
        warp[:, 2] = warp[:, 2] + (np.array(size) - 1) / 2 - (self.x, self.y)
        level = cv2.warpAffine(
            pixels, warp, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        width = max(height // 3, round(self.span * height * stretch))
        return cv2.resize(level, (width, height), interpolation=cv2.INTER_AREA)


def network_input(pixels: MatLike) -> MatLike:
    """RGB bytes as PP-OCR's networks take them: a batch of one, BGR, from -1 to 1."""
    return cv2.dnn.blobFromImage(pixels, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)


class Detector:
    def __init__(self, hardware: Hardware) -> None:
        self._session = open_session(detector_file(), hardware)

    def find(self, pixels: MatLike) -> list[Box]:
        """The lines of an RGB picture, in reading order."""
        height, width = pixels.shape[:2]
        scale = min(1.0, _SHORT_SIDE / min(height, width))
        scale = max(scale, min(2.0, _SMALLEST_LONG_SIDE / max(height, width)))
        size = [max(1, round(side * scale / _STRIDE)) * _STRIDE for side in (width, height)]
        method = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
        ink = self._ink(cv2.resize(pixels, size, interpolation=method))
        mask = cv2.dilate((ink > _INK).astype(np.uint8), np.ones((2, 2), np.uint8))
        outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        to_picture = np.array([width / size[0], height / size[1]], np.float32)
        return _reading_order(
            [_box(each.astype(np.float32) * to_picture) for each in outlines if _is_line(each, ink)]
        )

    def _ink(self, pixels: MatLike) -> MatLike:
        ink = np.zeros(pixels.shape[:2], np.float32)
        step = _TILE - _OVERLAP
        for top in range(0, max(1, ink.shape[0] - _OVERLAP), step):
            for left in range(0, max(1, ink.shape[1] - _OVERLAP), step):
                tile = np.s_[top : top + _TILE, left : left + _TILE]
                found = self._session.run(None, {"x": network_input(pixels[tile])})[0][0, 0]
                down, right = (_OVERLAP // 2 if start else 0 for start in (top, left))
                ink[tile][down:, right:] = found[down:, right:]
        return ink


def _is_line(outline: MatLike, ink: MatLike) -> bool:
    if min(cv2.minAreaRect(outline)[1]) < 3:
        return False
    left, top, width, height = cv2.boundingRect(outline)
    inside = np.zeros((height, width), np.uint8)
    cv2.fillPoly(inside, [outline], (1,), offset=(-left, -top))
    return bool(cv2.mean(ink[top : top + height, left : left + width], inside)[0] >= _SURE)


def _box(outline: MatLike) -> Box:
    (x, y), (length, height), angle = cv2.minAreaRect(outline)
    margin = _GROWTH * length * height / (length + height)
    length, height = length + margin, height + margin
    turns = round(angle / 90)
    angle -= 90 * turns
    if turns % 2:
        length, height = height, length
    if height > 1.5 * length:
        length, height, angle = height, length, angle + 90
    return Box(x, y, length, height, angle)


def _reading_order(boxes: list[Box]) -> list[Box]:
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.y):
        if rows and box.y - rows[-1][0].y < 0.4 * min(box.height, rows[-1][0].height):
            rows[-1].append(box)
        else:
            rows.append([box])
    return [box for row in rows for box in sorted(row, key=lambda box: box.x)]
