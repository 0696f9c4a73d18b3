"""Commonsense inferences about a headline, from the shipped student or any COMET checkpoint."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from feedwarden.models.bundle import digest, read_manifest
from feedwarden.models.contract import Hardware
from feedwarden.models.export import exported
from feedwarden.models.headline.generator import (
    Generator,
    export_pretrained,
    fill_prompt,
    fingerprint,
)
from feedwarden.models.headline.relations import RELATIONS, split_tails, tidy_tail
from feedwarden.models.headline.spec import Event, Inferences
from feedwarden.settings import Settings

WEIGHTS = "decoder.safetensors"


class CometConfig(msgspec.Struct, frozen=True):
    prompt: str = "{text}"


def prompts_for(prompt: str, text: str) -> list[str]:
    """One prompt per relation if the format names one, or else one for them all."""
    relations = RELATIONS if "{relation}" in prompt else ("",)
    return [fill_prompt(prompt, text, relation) for relation in relations]


def tails_of(outputs: Sequence[str]) -> list[str]:
    """Read the answers to `prompts_for`."""
    return split_tails(outputs[0]) if len(outputs) == 1 else [*map(tidy_tail, outputs)]


class CometModel:
    def __init__(self, bundle: Path, settings: Settings, hardware: Hardware) -> None:
        if replacement := settings.headlines.comet:
            self._prompt, folder = replacement.prompt, export_pretrained(replacement)
        else:
            manifest = read_manifest(bundle, "comet", CometConfig)
            base, weights = manifest.bases["seq2seq"], bundle / WEIGHTS
            self._prompt = manifest.config.prompt
            folder = exported(
                f"comet-student-{fingerprint(base, digest(weights))}",
                "feedwarden.models.headline.conversion:convert_student",
                base.name,
                base.revision,
                str(weights),
            )
        self._generator = Generator(folder, hardware)
        self.version = f"comet-{fingerprint(self._generator.version, self._prompt)}"

    def predict(self, items: Sequence[Event]) -> list[Inferences]:
        asked = [prompts_for(self._prompt, item.text) for item in items]
        outputs = iter(self._generator.generate([each for prompts in asked for each in prompts]))
        return [Inferences(tails_of([next(outputs) for _ in prompts])) for prompts in asked]
