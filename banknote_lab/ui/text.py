"""Users' text in places where Streamlit renders Markdown."""

import re

# Words, numbers and file names, with no punctuation that Markdown, a link or an emoji code uses.
_HARMLESS = re.compile(
    r"""(?!.*(?i:www)\.)[("“'‘]*[-−+]?[^\W_]+(?:(?:[-_'’/.]|(?<=\d),(?=\d)|(?<=e)\+)[^\W_]+)*"""
    r"""%?[)"”'’]*[.,;:?…]?|[=×·–]"""
)
_LIST_MARKER = re.compile(r"\d+[.)]")


def _code_span(word: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", word)), default=0) + 1)
    return f"{fence} {word} {fence}"


def plain(text: object) -> str:
    """Markdown that shows `text` as it is. Any word that could mean more goes in a code span."""
    return " ".join(
        word
        if _HARMLESS.fullmatch(word) and (place or not _LIST_MARKER.fullmatch(word))
        else _code_span(word)
        for place, word in enumerate(str(text).split())
    )
