"""The text that a piece of HTML displays."""

import html
import re

# A stray `<` stays text, and no alternative can backtrack, so hostile markup costs linear time.
_TAG = re.compile(r"""</?([a-zA-Z][a-zA-Z0-9]*+)(?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+>""")
_BLOCKS = {"p", "br", "div", "li", "blockquote", "pre", "tr", "td", *(f"h{n}" for n in range(1, 7))}


def displayed_text(markup: str) -> str:
    """Inline tags join what they split, so `id<b>iot</b>` is one word."""
    text = _TAG.sub(lambda tag: "\n" if tag[1].lower() in _BLOCKS else "", markup)
    return html.unescape(text).strip()
