"""Turn text as people disguise and decorate it into the plain form the models were trained on."""

import html
import unicodedata
from functools import cache

import regex
from anyascii import anyascii

_INVISIBLE = regex.compile(
    r"[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cs}\x00-\x08\x0e-\x1f\x7f\u2800]+"
)
# After composition, what is left of these marks is decoration: strike-through, "zalgo".
_STRAY_MARKS = regex.compile(r"[\u0300-\u036f\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff]+")
# Small capitals and boxed letters, which NFKC leaves alone.
_FANCY_LETTER = regex.compile(r"[\u1d00-\u1d22ʙɢʜɪʟɴʀʏꜰꜱ\U0001f150-\U0001f189]")
_BOXED_A = 0x1F150

_LATIN_TWINS = "aceopxykmtisjdhqwABCEHKMOPTXYISJ"
_CYRILLIC_TWINS = "асеорхукмтіѕјԁһԛԝАВСЕНКМОРТХУІЅЈ"
_TO_LATIN = str.maketrans(
    _CYRILLIC_TWINS + "αεικνορτυΑΒΕΗΙΚΜΝΟΡΤΧΥΖ", _LATIN_TWINS + "aeikvoptuABEHIKMNOPTXYZ"
)
_TO_CYRILLIC = str.maketrans("aceopxykmtuABCEHKMOPTXY03", "асеорхукмтиАВСЕНКМОРТХУоз")
_MIXED_SCRIPT_WORD = regex.compile(
    r"\b(?=\w*?[\p{Cyrillic}\p{Greek}])(?=\w*?[\p{Latin}03])(?!\d\d)\w++", flags=regex.V1
)
_FOREIGN_LETTER = regex.compile(r"[\p{Cyrillic}\p{Greek}]")

_SPACED_LETTERS = regex.compile(r"(?<![\w'’])\p{L}([ .*_-])\p{L}(?:\1\p{L}(?![^\W_]))++")
_LEET_HINT = regex.compile(r"[A-Za-z][013457@$]|[013457$!][A-Za-z]")
_LEET_WORD = regex.compile(r"(?<![\w@$])[A-Za-z013457$][A-Za-z013457@$!]{2,30}+(?!\w)")
_LEET_SHAPE = regex.compile(
    r"[a-z][013457@$]{1,2}[a-z]|^[13457$][a-z]{3}|[a-z]{3}[03]$|[a-z](?:\$\$|55)$|^[a-z]{1,2}![a-z]",
    flags=regex.IGNORECASE,
)
_FROM_LEET = str.maketrans("013457@$!", "oieastasi")

_LINK_OR_HANDLE = regex.compile(
    r"\b(?:https?://|www\.)\S+|<(?:email|phone|user|number)>|(?<![\w.+-])[\w.+-]++@[\w-]++\.\w+"
    r"|(?<!\w)(?:RT )?@\w+:?"
)
_EMOJI_RUN = regex.compile(r"(?:[\p{Extended_Pictographic}\p{Emoji_Modifier}] ?)+")
_STRETCH = regex.compile(r"(\D)\1{2,}")


def reveal(text: str) -> str:
    """Undo disguised spellings and drop links and handles, keeping case and emoji."""
    text = html.unescape(text)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
        text = _FANCY_LETTER.sub(_plain_letter, _STRAY_MARKS.sub("", text))
        if _FOREIGN_LETTER.search(text):
            text = _MIXED_SCRIPT_WORD.sub(_one_script, text)
    text = _LINK_OR_HANDLE.sub(" ", text)
    text = _SPACED_LETTERS.sub(lambda run: run[0].replace(run[1], ""), text)
    if _LEET_HINT.search(text):
        text = _LEET_WORD.sub(_without_leet, text)
    return " ".join(text.split())


def model_form(revealed: str) -> str:
    """Lower-case the output of `reveal`, name its emoji and shorten stretched letters."""
    if not revealed.isascii():
        revealed = _EMOJI_RUN.sub(_emoji_names, revealed)
    return " ".join(_STRETCH.sub(r"\1\1", revealed.lower()).split())


def normalize(text: str) -> str:
    """Raw text to the form the classifiers read."""
    return model_form(reveal(text))


def _plain_letter(letter: regex.Match[str]) -> str:
    offset = ord(letter[0]) - _BOXED_A
    return chr(ord("a") + offset % 32) if offset >= 0 else anyascii(letter[0]).lower()


def _one_script(word: regex.Match[str]) -> str:
    """Write a word in the script that its unambiguous letters belong to."""
    latin, cyrillic = word[0].translate(_TO_LATIN), word[0].translate(_TO_CYRILLIC)
    can_be_latin = not _FOREIGN_LETTER.search(latin)
    can_be_cyrillic = not regex.search(r"[\p{Latin}\p{Greek}\d]", cyrillic)
    if can_be_latin and can_be_cyrillic:
        return cyrillic if 2 * len(_FOREIGN_LETTER.findall(word[0])) > len(word[0]) else latin
    return latin if can_be_latin else cyrillic if can_be_cyrillic else word[0]


def _without_leet(match: regex.Match[str]) -> str:
    word = match[0].rstrip("!")
    if not _LEET_SHAPE.search(word):
        return match[0]
    return word.translate(_FROM_LEET) + match[0][len(word) :]


def _emoji_names(run: regex.Match[str]) -> str:
    names = _emoji_table()
    return " " + " ".join(names[each] for each in dict.fromkeys(run[0]) if each in names) + " "


@cache
def _emoji_table() -> dict[str, str]:
    """Names by character. Encoders lack most emoji, but can read their names."""
    from emoji import EMOJI_DATA

    return {
        character: ":" + data["en"].strip(":").replace("_", " ").lower()
        for character, data in EMOJI_DATA.items()
        if len(character) == 1 and "skin_tone" not in data["en"]
    }
