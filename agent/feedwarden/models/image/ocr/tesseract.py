"""Read lines in Cyrillic, Devanagari, Tamil, Kannada and Malayalam with Tesseract."""

import io
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import regex
from cv2.typing import MatLike
from PIL import Image

from feedwarden.errors import SetupError
from feedwarden.models.image.ocr.recognition import Line

_SCRIPTS = {
    language: regex.compile(rf"\p{{{script}}}")
    for language, script in {
        "rus": "Cyrillic",
        "hin": "Devanagari",
        "tam": "Tamil",
        "kan": "Kannada",
        "mal": "Malayalam",
    }.items()
}
_PROBED_LINES = 2
_SURE = 0.6
_FEWEST_LETTERS = 4
_LETTER_WHITE = 205
_TIMEOUT_SECONDS = 60
_NOTHING = Line("", 0.0)
_CHILLUS = dict(zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True))
_SPELLED_CHILLU = regex.compile(f"([{''.join(_CHILLUS)}])\u0d4d\u200d")


class Tesseract:
    def __init__(self, program: Path) -> None:
        self._program = program
        listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True)
        if missing := {"eng", *_SCRIPTS} - set(listing.stdout.split()):
            raise SetupError(f"{program} lacks the languages {', '.join(sorted(missing))}")

    def read(self, strips: Sequence[MatLike]) -> list[str]:
        """A text per RGB strip. It is empty unless it was surely read, in one of the scripts."""
        # Each language is another pass over every line, so the longest lines choose them.
        longest = sorted(strips, key=lambda strip: -strip.shape[1])[:_PROBED_LINES]
        probed = [line for line in self._best(longest, list(_SCRIPTS)) if line.confidence >= _SURE]
        languages = _languages_of("".join(line.text for line in probed))
        if not languages:
            return [""] * len(strips)
        return [
            line.text if line.confidence >= _SURE and _languages_of(line.text, 2) else ""
            for line in self._best(strips, [*languages, "eng"])
        ]

    def _best(self, strips: Sequence[MatLike], languages: list[str]) -> list[Line]:
        versions = [_versions(strip) for strip in strips]
        lines = iter(self._run([page for pages in versions for page in pages], languages))
        return [
            max((next(lines) for _ in pages), key=lambda line: line.confidence)
            for pages in versions
        ]

    def _run(self, pages: list[MatLike], languages: list[str]) -> list[Line]:
        file = io.BytesIO()
        first, *rest = map(Image.fromarray, pages)
        first.save(file, "TIFF", save_all=True, append_images=rest)
        command = [str(self._program), "-", "-", "-l", "+".join(languages), "--psm", "13"]
        done = subprocess.run(
            [*command, "-c", "tessedit_create_tsv=1", "-c", "invert_threshold=0"],
            input=file.getvalue(),
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
            check=True,
        )
        words: list[list[Line]] = [[] for _ in pages]
        for row in done.stdout.decode(errors="replace").split("\n")[1:-1]:
            _, page, *_, confidence, text = row.split("\t")
            if text.strip():
                words[int(page) - 1].append(Line(_as_typed(text), float(confidence) / 100))
        return [_joined(each) for each in words]


def _versions(strip: MatLike) -> list[MatLike]:
    """Dark text on light paper. Over a photo, white letters are best found by their colour."""
    grey = cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY)
    paper = np.concatenate([grey[0], grey[-1]])
    plain = grey if np.median(paper) > grey.mean() else ~grey
    if np.mean(np.abs(paper - np.median(paper)) < 16) > 0.8:
        return [plain]
    white = (strip.min(axis=2) > _LETTER_WHITE).astype(np.uint8)
    count, shapes = cv2.connectedComponents(white, connectivity=4)
    is_letter = np.ones(count, bool)
    is_letter[np.concatenate([[0], shapes[0], shapes[-1]])] = False
    near_letter = cv2.dilate(is_letter[shapes].astype(np.uint8), np.ones((3, 3), np.uint8))
    return [plain, np.where(near_letter, ~grey, 255).astype(np.uint8)]


def _as_typed(word: str) -> str:
    """Tesseract spells Malayalam's final consonants the old way, and adds invisible marks."""
    modern: str = _SPELLED_CHILLU.sub(lambda old: _CHILLUS[old[1]], word)
    return modern.replace("\u200c", "").strip()


def _joined(words: list[Line]) -> Line:
    lengths = [len(word.text) for word in words]
    if not sum(lengths):
        return _NOTHING
    confidence = np.average([word.confidence for word in words], weights=lengths)
    return Line(" ".join(word.text for word in words), float(confidence))


def _languages_of(text: str, fewest: int = _FEWEST_LETTERS) -> list[str]:
    return [name for name, letter in _SCRIPTS.items() if len(letter.findall(text)) >= fewest]
