"""Cut raw text into tokens that keep their offsets, and read the words that a token stands for."""

import re
from operator import itemgetter

import regex

from feedwarden.models.text.normalize import reveal

# Everything but spaces, punctuation and emoji, so that a disguised word stays in one piece.
_PART = (
    r"(?:[^\s!-#%-/:-@\[-`{-~¡«»¿،؟।\u2010-\u2027\u2190-\u23ff\u2500-\u27ff\u3001\u3002，！？"
    r"\U0001f1e6-\U0001faff]{1,40}+|&#\w{1,7};)"
)
_TOKEN = re.compile(
    r"(?:https?://|www\.)\S++|@\w++|&[a-z]{2,6};|<[a-z]{2,8}>|\[[A-Z]{4,8}\]"
    r"|((?<![\w'’])[^\W\d_]([ .*_-])[^\W\d_](?:\2[^\W\d_](?!\w)){1,40}+"
    rf"|#?{_PART}(?:['’!*@]{{0,3}}+{_PART}){{0,5}}+)"
)
_UNDISGUISED = re.compile(r"#?[A-Za-zÀ-ıĹ-ľŁ-ňŊ-žȘ-ț'’]+|[Ѐ-џ]+")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_UNREADABLE = regex.compile(r"[\d*@$]")
_STRETCH = re.compile(r"(.)\1{2,}")
_ONE_FORM = str.maketrans("şţё", "șțе", "\u0307")
_EVERY_LANGUAGE = re.compile(
    r"o+k+(?:ay|ey)?|k+|lo+l+z?|lmf?ao+|rofl|omg|wtf|wow|xd+|rt|via|[dpox]|h+m+|[aou]+h+|a+w+"
    r"|(?:a?(?:h+[aei]+){2,}h*)|(?:ja){2,}j?|(?:а?(?:х+а+){2,}х*)"
)


def tokens_of(text: str) -> list[re.Match[str]]:
    """Links, handles and masks such as `<email>` are left out."""
    return [match for match in _TOKEN.finditer(text) if match.lastindex]


def revealed(token: str) -> str:
    """Empty for a code, a number, or a word with letters starred out."""
    if _UNDISGUISED.fullmatch(token):
        return token
    plain = reveal(token)
    return "" if _UNREADABLE.search(plain) else plain


def words_of(plain: str) -> list[str]:
    """In the form the lexicon holds. Laughter and the like belong to no language."""
    folded = _STRETCH.sub(itemgetter(1), plain.casefold())
    if folded.isascii() and folded.isalpha():
        words = [folded]
    else:
        words = _WORD.findall(folded.translate(_ONE_FORM))
    return [] if len(words) == 1 and _EVERY_LANGUAGE.fullmatch(words[0]) else words
