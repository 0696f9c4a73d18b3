"""Word probabilities by language, from `wordfreq`'s lists and the train splits."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import regex
import wordfreq
from anyascii import anyascii

from feedwarden.models.language.scripts import SCRIPTS, UNDETERMINED, language_by_script
from feedwarden.models.language.tokens import revealed, tokens_of, words_of
from feedwarden_training.datasets import read_sets

Words = dict[str, float]

EXPECTED = {"en": 45_000, "sl": 45_000, "fr": 30_000, "ru": 30_000}
EXPECTED |= dict.fromkeys(("cs", "fi", "ro", "sv"), 25_000)
ROMANISED = {"hi": 30_000, "ta": 20_000, "ml": 10_000, "kn": 5_000}
NEIGHBOURS = {"sh": 30_000, "sk": 20_000, "uk": 15_000, "bg": 15_000, "da": 12_000, "nb": 12_000}
OTHERS = dict.fromkeys(("de", "es", "it", "pt", "nl", "pl", "tr", "id"), 12_000)
OTHERS |= dict.fromkeys(("ca", "hu", "is", "lt", "lv", "fil", "mk"), 5_000)
OTHERS |= dict.fromkeys(("vi", "ar", "fa", "ur"), 2_000)
"""Each table gives the words kept per language. A near neighbour needs more to be told apart."""

_CODES = {"sh": "hr", "nb": "no", "fil": "tl"}
_CORPUS_SHARE = 0.3
_UNACCENTED_SHARE = 0.15
_ENGLISH_WORD = 2e-6
_ENGLISH_MARKERS = ("the", "you", "with", "this", "that", "what", "your", "and")
_STRAY_SHARE = 0.02
"""Of a romanised set, the part that is in another of India's languages."""
_SKETCH_SHARE = 0.4
_TAKEN_IN_SHARE = 2e-5
_HOMOGRAPH_SHARE = 0.12
"""Of its share of English, the least that a homograph has. Alone, `the` then proves nothing."""
_LATIN = regex.compile(r"\p{Latin}+")
_SERBIAN = str.maketrans("abvgdđežzijklmnoprstćufhcčš", "абвгдђежзијклмнопрстћуфхцчш")


@dataclass(frozen=True)
class Lexicon:
    code: str
    words: Words
    size: int
    expected: bool = False
    often_mixed: bool = False
    spelled_like: str | None = None
    """For a language with too few words to learn from: a code, or `und` for all languages."""
    sibling: str | None = None


def lexicons(data: Path) -> list[Lexicon]:
    """English comes first."""
    written = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
    corpus = _corpus(data)
    listed = _listed("en", "large")
    english = _blend(listed, _shares(_lowered(corpus["en"])), 0.2)
    english |= dict.fromkeys(written["taken_into_english"].split(), _TAKEN_IN_SHARE)
    found = []
    for code, size in (EXPECTED | NEIGHBOURS | OTHERS).items():
        if code != "en":
            words = _listed(code)
            if code in corpus:
                words = _blend(words, _shares(_lowered(corpus[code])), _CORPUS_SHARE)
            words = _with_unaccented(_without_english(words, english))
            found.append(Lexicon(_CODES.get(code, code), words, size, code in EXPECTED))
    romanised, names_in = {}, {}
    for code in ROMANISED:
        homographs = set(written["homographs"][code].split())
        names_in[code] = _names(corpus[code], listed).union(written["names"].split()) - homographs
        romanised[code] = _romanised(_lowered(corpus[code]), listed, homographs | names_in[code])
    for code, size in ROMANISED.items():
        words, names = romanised[code], names_in[code]
        for other in sorted(romanised.keys() - {code}):
            words = _without(words, romanised[other], _STRAY_SHARE)
        english |= {
            name: words[name] for name in names if words.get(name, 0) > english.get(name, 0)
        }
        words |= {
            word: max(words.get(word, 0), _HOMOGRAPH_SHARE * english.get(word, 0))
            for word in written["homographs"][code].split()
            if word in words
        }
        words |= {word: english[word] for word in written["loanwords"].split()}
        if code == "hi":
            words |= {word: share for word, share in _listed(code).items() if not word.isascii()}
        found.append(Lexicon(code, words, size, expected=True, often_mixed=True))
    return [
        Lexicon("en", english, EXPECTED["en"], expected=True),
        *sorted(found, key=lambda each: not each.expected),
        *_transliterated({each.code: each.words for each in found}),
        *_sketched(written["sketch"]),
    ]


def _corpus(data: Path) -> dict[str, Counter[str]]:
    """Words by language. One that had a capital in mid-sentence keeps it."""
    tokens: dict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    texts = {
        (row.lang.split("-")[0], row.text)
        for kind in ("comments", "headlines")
        for name, rows in read_sets(data / kind, "train").items()
        # Its train split serves to measure ordinary text.
        if name != "sib200_topics"
        for row in rows
    }
    for code, text in sorted(texts):
        tokens[code].update((each[0], at > 0) for at, each in enumerate(tokens_of(text)))
    corpus: dict[str, Counter[str]] = defaultdict(Counter)
    for code, counts in tokens.items():
        for (token, is_inside), count in counts.items():
            for word in [] if token[0] == "#" else words_of(revealed(token)):
                corpus[code][word.title() if is_inside and token.istitle() else word] += count
    return corpus


def _lowered(counts: Counter[str]) -> Counter[str]:
    return Counter(map(str.lower, counts.elements()))


def _names(counts: Counter[str], english: Words) -> set[str]:
    return {
        word.lower()
        for word, count in counts.items()
        if word.istitle()
        and count >= 4
        and count > 0.6 * counts[word.lower()]
        and english.get(word.lower(), 0) < 5 * _ENGLISH_WORD
    }


def _listed(code: str, wordlist: str = "small") -> Words:
    words: Words = defaultdict(float)
    for entry, share in wordfreq.get_frequency_dict(code, wordlist).items():
        for word in words_of(entry) if share > 1e-7 else []:
            words[word] += share
    return dict(words)


def _shares(counts: Counter[str]) -> Words:
    """A word seen once mostly stands for the words never seen, so every count is discounted."""
    total = counts.total()
    return {
        word: (count - 0.8) / total
        for word, count in counts.items()
        if not language_by_script(word)
    }


def _blend(first: Words, second: Words, share: float) -> Words:
    return {
        word: (1 - share) * first.get(word, 0) + share * second.get(word, 0)
        for word in first | second
    }


def _without_english(words: Words, english: Words) -> Words:
    """Every list holds quoted English. Loanwords are far commoner than that explains, and stay."""
    ratios = sorted(words.get(word, 0) / english[word] for word in _ENGLISH_MARKERS)
    return _without(words, english, 5 * ratios[len(ratios) // 2])


def _without(words: Words, foreign: Words, part: float) -> Words:
    left = ((word, share - part * foreign.get(word, 0)) for word, share in words.items())
    return {word: share for word, share in left if share > 0}


def _with_unaccented(words: Words) -> Words:
    """Many people type without accents."""
    plain: Words = defaultdict(float)
    for word, share in words.items():
        plain[anyascii(word) if _LATIN.fullmatch(word) else word] += share
    return _blend(words, plain, _UNACCENTED_SHARE)


def _romanised(counts: Counter[str], english: Words, shared: set[str]) -> Words:
    """What is left of mixed text once its English words are taken out."""
    total = counts.total()

    def is_own(word: str) -> bool:
        share = english.get(word, 0)
        return share < _ENGLISH_WORD and counts[word] / total > 10 * share

    kept = (word for word in counts if word in shared or is_own(word))
    words = _shares(Counter({word: counts[word] for word in kept if word.isascii()}))
    # The English uses of `to` or `the` are in their counts too.
    english_part = counts["you"] / total / english["you"]
    return {
        word: max(share - english_part * english.get(word, 0), share / 5)
        for word, share in words.items()
    }


def _transliterated(words: dict[str, Words]) -> Iterator[Lexicon]:
    serbian = {
        word.replace("lj", "љ").replace("nj", "њ").translate(_SERBIAN): share
        for word, share in words["hr"].items()
    }
    yield Lexicon("sr", serbian, 8_000)
    # No model was measured on Russian in Latin letters.
    russian = {
        anyascii(word).replace("'", ""): share
        for word, share in words["ru"].items()
        if not word.isascii()
    }
    yield Lexicon(UNDETERMINED, russian, 5_000)


def _sketched(sketches: Iterable[dict[str, str]]) -> Iterator[Lexicon]:
    for code in (UNDETERMINED, "ja", *(each for each in SCRIPTS if each not in ROMANISED)):
        yield Lexicon(code, {}, 0, spelled_like=UNDETERMINED)
    for sketch in sketches:
        zipf = {word: 1 / rank for rank, word in enumerate(words_of(sketch["words"]), 4)}
        words = {word: _SKETCH_SHARE * each / sum(zipf.values()) for word, each in zipf.items()}
        like, sibling = sketch.get("like", UNDETERMINED), sketch.get("sibling")
        yield Lexicon(sketch["code"], words, len(words), spelled_like=like, sibling=sibling)
