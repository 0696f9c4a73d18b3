"""The paper's protocol, always beside the baselines that show how much the language gives away."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from feedwarden.models.bundle import BaseModel
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.spec import ENGLISH, POLARITIES
from feedwarden.settings import Settings
from feedwarden_training.headlines import corpus
from feedwarden_training.headlines.comet import knowledge_of
from feedwarden_training.headlines.corpus import Example, classes, read_set
from feedwarden_training.headlines.encoder import StoredEncoder
from feedwarden_training.headlines.fusion import INPUTS, Inputs, encoded, fit_fusion
from feedwarden_training.headlines.opening import (
    open_comet,
    open_translator,
    with_headlines,
)
from feedwarden_training.headlines.scoring import accuracy, gain, macro_f1, macro_jaccard
from feedwarden_training.headlines.translation import can_translate, translate
from feedwarden_training.linear import Labels
from feedwarden_training.tables import print_table

SPLITS = ("train", "valid", "test")
Splits = list[list[Example]]
"""Rows in the order of `SPLITS`."""
_PUBLISHED = [
    ("MiniLM", "headline", "0.62", "0.57", "0.40"),
    ("MiniLM", "both with attention", "0.86", "0.87", "0.77"),
    ("LaBSE", "headline", "0.75", "0.74", "0.59"),
    ("LaBSE", "both with attention", "0.90", "0.91", "0.83"),
    ("cmlm-ml", "headline", "0.90", "0.90", "0.83"),
    ("cmlm-ml", "both with attention", "0.92", "0.92", "0.86"),
]
_MEASURES: dict[str, Callable[[Labels, Labels], float]] = {
    "Accuracy": accuracy,
    "Macro-F1": macro_f1,
    "Jaccard": macro_jaccard,
}


def report_protocol(data: Path, base: BaseModel, english_set: str, settings: Settings) -> None:
    encoder = StoredEncoder(base, Hardware.of(settings))
    multilingual = [read_set(data, corpus.MULTILINGUAL, split) for split in SPLITS]
    _compare(f"{corpus.MULTILINGUAL}, every language", multilingual, encoder, ["headline"])
    title = "As published, from nine times the training rows"
    print_table(title, ["Encoder", "Input", *_MEASURES], _PUBLISHED)

    informed = _with_knowledge(multilingual, settings)
    if informed[0]:
        _compare(f"{corpus.MULTILINGUAL}, languages with translators", informed, encoder, INPUTS)
    else:
        print(f"No language of {corpus.MULTILINGUAL} has translators both ways, for its knowledge.")
    english = [read_set(data, english_set, split) for split in SPLITS]
    _compare(f"{english_set}, with the knowledge of AI2's COMET", english, encoder, INPUTS)


def _with_knowledge(splits: Splits, settings: Settings) -> Splits:
    """Translate, retrieve, translate back. Languages that lack a translator drop out."""
    translator = open_translator(with_headlines(settings, knowledge="always", translate_back=True))
    comet = open_comet(settings)
    informed: Splits = [[] for _ in splits]
    for language in sorted({row.lang for row in splits[0]}):
        there, back = (language, ENGLISH), (ENGLISH, language)
        if not (can_translate(translator, *there) and can_translate(translator, *back)):
            continue
        for kept, split in zip(informed, splits, strict=True):
            rows = [row for row in split if row.lang == language]
            english = translate(translator, [row.text for row in rows], *there)
            knowledge = translate(translator, knowledge_of(comet, english), *back)
            kept += [
                replace(row, knowledge=text) for row, text in zip(rows, knowledge, strict=True)
            ]
    return informed


def _compare(title: str, splits: Splits, encoder: StoredEncoder, inputs: Sequence[Inputs]) -> None:
    train, valid, test = (encoded(encoder, rows) for rows in splits)
    guesses = {"language's majority": _majority(splits), "TF-IDF": _tf_idf(splits)}
    for each in inputs:
        guesses[each] = fit_fusion(train, valid, each).logits(test).argmax(dim=1).numpy()
    print_table(title, ["Language", "Input", *_MEASURES], _lines(splits[2], guesses))
    if "both with attention" in guesses:
        change = gain(macro_f1, test.labels, guesses["headline"], guesses["both with attention"])
        print(f"Attended knowledge changes macro-F1 by {change}, with a 95% bootstrap interval.")


def _lines(rows: list[Example], guesses: Mapping[str, Labels]) -> list[list[object]]:
    truth, languages = classes(rows), np.array([row.lang for row in rows])
    groups = {str(language): languages == language for language in np.unique(languages)}
    if len(groups) > 1:
        groups["all"] = np.ones(len(rows), bool)
    return [
        [language, name, *(measure(truth[at], guess[at]) for measure in _MEASURES.values())]
        for language, at in groups.items()
        for name, guess in guesses.items()
    ]


def _majority(splits: Splits) -> Labels:
    counts = Counter((row.lang, row.label) for row in splits[0])
    return np.array(
        [np.argmax([counts[row.lang, label] for label in POLARITIES]) for row in splits[2]]
    )


def _tf_idf(splits: Splits) -> Labels:
    """Character 2-5-grams and logistic regression, with C chosen on the validation rows."""
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
    train = vectorizer.fit_transform([row.text for row in splits[0]])
    valid, test = (vectorizer.transform([row.text for row in rows]) for rows in splits[1:])
    fitted = [
        LogisticRegression(C=each, max_iter=300).fit(train, classes(splits[0])) for each in (1, 10)
    ]
    best = max(fitted, key=lambda model: macro_f1(classes(splits[1]), model.predict(valid)))
    guesses: Labels = best.predict(test)
    return guesses
