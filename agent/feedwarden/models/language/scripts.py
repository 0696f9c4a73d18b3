"""Scripts that give a word's language away."""

import regex

UNDETERMINED = "und"
SCRIPTS = {
    "ta": "Tamil",
    "ml": "Malayalam",
    "kn": "Kannada",
    "te": "Telugu",
    "bn": "Bengali",
    "gu": "Gujarati",
    "pa": "Gurmukhi",
    "si": "Sinhala",
    "el": "Greek",
    "he": "Hebrew",
    "hy": "Armenian",
    "ka": "Georgian",
    "ko": "Hangul",
    "th": "Thai",
    "zh": "Han",
}
UNSPACED = {"zh", "ja", "th"}
"""A token in these is a phrase."""

_SHARED = r"\p{Latin}\p{Cyrillic}\p{Arabic}\p{Devanagari}\p{Common}\p{Inherited}"
_SCRIPT = regex.compile(
    r"(?P<ja>\p{Han}*+[\p{Hiragana}\p{Katakana}])|"
    + "".join(rf"(?P<{code}>\p{{{script}}})|" for code, script in SCRIPTS.items())
    + rf"(?P<{UNDETERMINED}>[^{_SHARED}])"
)


def language_by_script(word: str) -> str | None:
    """None for the scripts that many languages share."""
    if word.isascii() or "\u0400" <= min(word) <= max(word) <= "\u04ff":
        return None
    match = _SCRIPT.search(word)
    return match.lastgroup if match else None
