"""Whether a headline is political, and which way it leans if that is clear enough."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from safetensors import SafetensorError
from scipy.special import softmax

from feedwarden.errors import SetupError
from feedwarden.models.bundle import bundle_version, read_manifest
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.heads import (
    MAX_TOKENS,
    HeadlineConfig,
    Heads,
    blend_name,
    blended,
    centred,
    headline_form,
)
from feedwarden.models.headline.spec import POLARITIES, Headline, HeadlineResult
from feedwarden.models.text.encoder import TextEncoder
from feedwarden.settings import Settings

_DECIMALS = 4


class HeadlineModel:
    def __init__(self, bundle: Path, settings: Settings, hardware: Hardware) -> None:
        manifest = read_manifest(bundle, "headline", HeadlineConfig)
        self._config = manifest.config
        self._languages = {None, *manifest.languages["polarity"]}
        try:
            self._heads = Heads.load(bundle)
        except (OSError, KeyError, SafetensorError) as error:
            raise SetupError(f"{bundle} has no readable weights: {error}") from error
        self._encoder = TextEncoder.frozen(manifest.bases["encoder"], hardware, MAX_TOKENS)
        self.version = bundle_version(bundle, "headline")
        if (least := settings.headlines.min_confidence) is not None:
            self._config = replace(self._config, polarity_threshold=least, unworded_threshold=least)
            self.version += f"@{least}"

    def predict(self, items: Sequence[Headline]) -> list[HeadlineResult]:
        forms = [headline_form(item.text) for item in items]
        worded = {
            row: form
            for row, form in enumerate(forms)
            if self._config.reads_wording(form, items[row].language)
        }
        informed = {row: item.knowledge for row, item in enumerate(items) if item.knowledge}
        encoded = self._encoder.encode([*forms, *informed.values()])
        vectors, knowledge = encoded[: len(items)], encoded[len(items) :]

        votes = self._heads.votes(vectors, worded, dict(zip(informed, knowledge, strict=True)))
        names = [blend_name(row in worded, row in informed) for row in range(len(items))]
        polarity = softmax(blended(votes, [self._config.blends[name] for name in names]), axis=1)
        political = self._heads.political_scores(vectors)
        scores = centred(polarity, political, self._config.political_threshold).round(_DECIMALS)
        chances = [round(each, _DECIMALS) for each in political.tolist()]
        return [
            self._result(item, scores[row].tolist(), chances[row], row in worded)
            for row, item in enumerate(items)
        ]

    def _result(
        self, item: Headline, polarity: list[float], chance: float, worded: bool
    ) -> HeadlineResult:
        if not item.text.strip():
            return HeadlineResult(None, False, {}, "empty_text")
        scores = {
            "polarity": dict(zip(POLARITIES, polarity, strict=True)),
            "political": {"political": chance, "not_political": round(1 - chance, _DECIMALS)},
        }
        political = chance >= self._config.political_threshold
        if item.language not in self._languages:
            return HeadlineResult(None, political, scores, "language_not_measured:polarity")
        least = self._config.polarity_threshold if worded else self._config.unworded_threshold
        decisive = political and max(polarity) >= least
        label = POLARITIES[polarity.index(max(polarity))] if decisive else None
        return HeadlineResult(label, political, scores)
