"""A picture's text: find its lines, read them, and pass the doubtful ones to Tesseract."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
import regex
from cv2.typing import MatLike
from PIL import Image

from feedwarden.models.contract import Hardware
from feedwarden.models.image.ocr.detection import Box, Detector
from feedwarden.models.image.ocr.recognition import LINE_HEIGHT, SQUEEZE, Line, Recogniser
from feedwarden.models.image.ocr.tesseract import Tesseract
from feedwarden.models.runtime import thread_count
from feedwarden.services.programs import conda_prefix
from feedwarden.settings.images import ImageSettings

_MAX_LENGTH = 8000
"""Of all of an image's lines, in line heights: about 20,000 characters."""
_MAX_LINE_LENGTH = 160
_MAX_SECOND_LENGTH = 1200
"""Of the lines in a frame that get a second reading."""
_CERTAIN, _SURE, _USABLE = 0.97, 0.8, 0.7
_LONGEST_SILENCE = 2.0
_LEGIBLE_HEIGHT = 20
_WORD_LENGTH = 2.0
_MESSAGE_LENGTH, _LONE_MESSAGE_LENGTH = 5.0, 3.0
"""Less unread text than this is a logo, an icon or a texture: beside other text, and alone."""
_LOOK_ALIKES = regex.compile(r"(?=(?:\P{L}*\p{L}){4})[^acdf-zDGQSVZ]+")
"""What Cyrillic capitals are mistaken for: "BCEM XOPOLEFO BE4EPA"."""
_IDEOGRAPH = regex.compile(r"\p{Han}")
_LONE_IDEOGRAPH = regex.compile(r"(?<!\p{Han})(\p{Han})\1*(?!\p{Han})")
_ONLY_CYRILLIC = regex.compile("[БГДЖЗИЙЛПУФЦЧШЩЪЫЬЭЮЯ]", regex.IGNORECASE)


class Reading(NamedTuple):
    text: str
    unread: bool
    """Text that a person could read was found, and is missing from `text`."""


class TextReader:
    def __init__(self, settings: ImageSettings, hardware: Hardware) -> None:
        cv2.setNumThreads(thread_count(hardware))
        self._detector = Detector(hardware)
        self._recogniser = Recogniser(hardware)
        # A Tesseract on PATH usually has English only.
        self._tesseract = Tesseract(
            settings.tesseract or conda_prefix("tesseract") / "bin" / "tesseract"
        )

    def read(self, frames: Sequence[Image.Image]) -> Reading:
        """A line that an earlier frame showed is not repeated."""
        texts: list[str] = []
        unread, allowance = False, float(_MAX_LENGTH)
        for frame in frames:
            pixels = np.asarray(frame)
            found = self._detector.find(pixels)
            boxes = _within([box for box in found if box.span <= _MAX_LINE_LENGTH], allowance)
            allowance -= sum(box.span for box in boxes)
            lines = self._reread(pixels, boxes, [self._line(pixels, box) for box in boxes])
            unread |= len(boxes) < len(found) or _misses_a_message(boxes, lines)
            earlier = set(texts)
            read = [_without_icons(line) for line in lines if _is_usable(line)]
            texts += [text for text in read if text and text not in earlier]
        return Reading(" ".join(texts), unread)

    def _reread(self, pixels: MatLike, boxes: list[Box], lines: list[Line]) -> list[Line]:
        """Try doubtful lines upside down, and then in other scripts."""
        read = dict(zip(boxes, lines, strict=True))
        doubtful = [box for box in boxes if _is_doubtful(read[box]) and _is_legible(box)]
        for box in _within(doubtful, _MAX_SECOND_LENGTH):
            turned = self._line(pixels, replace(box, angle=box.angle + 180))
            if not _is_doubtful(turned):
                read[box] = turned
        others = [
            box
            for box in boxes
            if _is_legible(box) and (_is_doubtful(read[box]) or _may_be_cyrillic(read[box]))
        ]
        if any(box.span >= _WORD_LENGTH for box in others):
            others = _within(others, _MAX_SECOND_LENGTH)
            second = self._tesseract.read([box.cut(pixels, LINE_HEIGHT) for box in others])
            for box, text in zip(others, second, strict=True):
                if text and (_is_doubtful(read[box]) or _ONLY_CYRILLIC.search(text)):
                    read[box] = Line(text, 1.0)
        return [read[box] for box in boxes]

    def _line(self, pixels: MatLike, box: Box) -> Line:
        return self._recogniser.read(box.cut(pixels, LINE_HEIGHT, SQUEEZE))


def _within(boxes: list[Box], length: float) -> list[Box]:
    return boxes[: np.searchsorted(np.cumsum([box.span for box in boxes]), length)]


def _is_legible(box: Box) -> bool:
    return box.height >= _LEGIBLE_HEIGHT


def _is_doubtful(line: Line) -> bool:
    return line.confidence < _SURE or line.silence > _LONGEST_SILENCE


def _may_be_cyrillic(line: Line) -> bool:
    return line.confidence < _CERTAIN and bool(_LOOK_ALIKES.fullmatch(line.text))


def _is_usable(line: Line) -> bool:
    return line.confidence >= _USABLE and any(map(str.isalnum, line.text))


def _without_icons(line: Line) -> str:
    """Icons and textures are read as Chinese characters, which would decide the text's language."""
    icons = _IDEOGRAPH if line.confidence < _SURE else _LONE_IDEOGRAPH
    return " ".join(icons.sub(" ", line.text).split())


def _misses_a_message(boxes: list[Box], lines: list[Line]) -> bool:
    missed = [_missed(box, line) for box, line in zip(boxes, lines, strict=True)]
    if sum(missed) > sum(box.span for box in boxes) / 2:
        return sum(missed) >= _LONE_MESSAGE_LENGTH
    return sum(each for each in missed if each >= _LONE_MESSAGE_LENGTH) >= _MESSAGE_LENGTH


def _missed(box: Box, line: Line) -> float:
    """The length of what a person could read on this line, and OCR could not."""
    if not (_is_legible(box) and box.span >= _WORD_LENGTH and _is_doubtful(line)):
        return 0.0
    if not _is_usable(line):
        return box.span
    return line.silence if line.confidence >= _SURE else max(line.silence, box.span / 2)
