"""Translate for the recipes, and measure the translators."""

from collections.abc import Sequence
from pathlib import Path

from sacrebleu import corpus_chrf

from feedwarden.models.headline.spec import Passage
from feedwarden.models.headline.translator import TranslatorModel
from feedwarden.settings import Settings
from feedwarden_training.headlines.corpus import LANGUAGES, read_parallel
from feedwarden_training.headlines.opening import open_translator, with_headlines
from feedwarden_training.store import stored
from feedwarden_training.tables import print_table


def can_translate(translator: TranslatorModel, source: str, target: str) -> bool:
    return translator.predict([Passage("OK", source, target)])[0].text is not None


def translate(
    translator: TranslatorModel, texts: Sequence[str], source: str, target: str
) -> list[str]:
    def compute(new: list[str]) -> list[bytes]:
        results = translator.predict([Passage(text, source, target) for text in new])
        return [(each.text or "").encode() for each in results]

    name = f"{translator.version}-{source}-{target}"
    return [each.decode() for each in stored(name, texts, compute)]


def report_translators(data: Path, settings: Settings, every: int) -> None:
    """chrF on every n-th sentence of NTREX, beside that of leaving the sentence untranslated."""
    settings = with_headlines(settings, knowledge="always", translate_back=True)
    translator, rows = open_translator(settings), read_parallel(data)[::every]
    lines = []
    for (source, target), chosen in settings.headlines.directions().items():
        if source not in LANGUAGES or target not in LANGUAGES:
            continue
        texts, wanted = ([row[language] for row in rows] for language in (source, target))
        score = "not loaded"
        if can_translate(translator, source, target):
            score = _chrf(translate(translator, texts, source, target), wanted)
        lines.append([f"{source} to {target}", chosen.model, score, _chrf(texts, wanted)])
    columns = ["Direction", "Model", "chrF", "Untranslated"]
    print_table(f"Translation of {len(rows)} ntrex sentences", columns, lines)


def _chrf(written: list[str], wanted: list[str]) -> str:
    return f"{corpus_chrf(written, [wanted]).score:.1f}"
