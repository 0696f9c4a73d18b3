"""Translation into English and back, by whichever of the configured models can be loaded."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from feedwarden.cache_folder import cache_folder
from feedwarden.errors import SetupError
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.generator import (
    Generator,
    export_name,
    export_pretrained,
    fill_prompt,
    fingerprint,
)
from feedwarden.models.headline.spec import Passage, Translation
from feedwarden.settings import Settings
from feedwarden.settings.headlines import Seq2Seq

log = logging.getLogger(__name__)
RETRY_SECONDS = 24 * 3600
_FAILED = ".unavailable"


def forget_failures() -> None:
    """Have the next start try again every translator that could not be fetched."""
    for note in cache_folder("models").glob(f"*{_FAILED}"):
        note.unlink(missing_ok=True)


def _export_once(source: Seq2Seq) -> Path:
    """A Hub model's failure is remembered for a while, so that starts do not wait for it."""
    if Path(source.model).is_dir():
        return export_pretrained(source)
    note = cache_folder("models") / f"{export_name(source)}{_FAILED}"
    if not note.exists() or time.time() - note.stat().st_mtime > RETRY_SECONDS:
        try:
            return export_pretrained(source)
        except SetupError as error:
            note.write_text(f"{error}\n")
    raise SetupError(f"the cause is in {note}. Run `feedwarden fetch` and restart to try again")


class TranslatorModel:
    """It always loads. A language whose translator does not is answered with the reason."""

    def __init__(self, bundle: Path, settings: Settings, hardware: Hardware) -> None:
        self._loaded: dict[tuple[str, str], tuple[Generator, Seq2Seq]] = {}
        self._faults: dict[tuple[str, str], str] = {}
        generators: dict[Path, Generator] = {}
        for direction, source in settings.headlines.directions().items():
            try:
                folder = _export_once(source)
            except (SetupError, OSError) as error:
                self._faults[direction] = f"{source.model} cannot be loaded: {error}"
                log.warning("no translator from %s to %s: %s", *direction, self._faults[direction])
                continue
            if folder not in generators:
                generators[folder] = Generator(folder, hardware)
            self._loaded[direction] = generators[folder], source
        self.version = "translator-" + fingerprint(
            sorted(self._faults),
            sorted(
                (direction, generator.version, each.prompt, each.source_token, each.target_token)
                for direction, (generator, each) in self._loaded.items()
            ),
        )

    def predict(self, items: Sequence[Passage]) -> list[Translation]:
        groups: defaultdict[tuple[str, str], list[Passage]] = defaultdict(list)
        for item in items:
            groups[item.source, item.target].append(item)
        results: dict[Passage, Translation] = {}
        for direction, group in groups.items():
            results.update(zip(group, self._translate(direction, group), strict=True))
        return [results[item] for item in items]

    def _translate(self, direction: tuple[str, str], items: list[Passage]) -> list[Translation]:
        if direction not in self._loaded:
            unset = "none is set where the models run, or `headlines.knowledge` is off there"
            return [Translation(None, self._faults.get(direction, unset))] * len(items)
        generator, source = self._loaded[direction]
        prompts = [fill_prompt(source.prompt, item.text) for item in items]
        texts = generator.generate(prompts, source.source_token, source.target_token)
        return [Translation(text) for text in texts]
