"""From a category's text to the number of its input, however the text is spelt.

ONNX can change a text's case only by the machine's locale, so regular expressions do the matching.
"""

import re
import unicodedata
from collections import defaultdict

import numpy as np
import pandas as pd

from banknote_lab.models.inputs import CategoryInput
from banknote_lab.models.onnx.graph import Tensor
from banknote_lab.tables.cells import GAPS, NO, category_key
from banknote_lab.tables.matching.values import TICKS, match_categories
from banknote_lab.tables.schema import Feature

_SPACE = r"[\s\pZ\x0b\x1c-\x1f\x85]"
"""What Python's `split` splits at."""
_PLAIN_NUMBER = re.compile(r"(-?)([0-9]+)(?:\.([0-9]+))?")
_TEXTS_IN_A_PATTERN = 100
"""RE2 refuses a pattern that takes too much memory."""
_UNSEEN = "\ue000"


def category_numbers(texts: Tensor, learned: CategoryInput, feature: Feature) -> Tensor:
    """As `CategoryInput.values`. Each distinct text is matched once."""
    distinct, _, places = texts.graph.apply_for(3, "Unique", texts)
    numbers, spellings = _meanings(learned, feature)
    for number, known in spellings.items():
        for start in range(0, len(known), _TEXTS_IN_A_PATTERN):
            pattern = _pattern(known[start : start + _TEXTS_IN_A_PATTERN])
            numbers = distinct.then("RegexFullMatch", pattern=pattern).where(number, numbers)
    return places.look_up_in(numbers).new_axis(1)


def _meanings(
    learned: CategoryInput, feature: Feature
) -> tuple[float | Tensor, dict[float, list[str]]]:
    """The number of an unseen text, and the texts of each other one, as the model reads a file."""
    names = (*learned.categories, *learned.rare)
    texts = sorted({*names, *map(category_key, names), *GAPS, *TICKS, *NO})
    cells = pd.Series([_UNSEEN, *texts], dtype="str")
    matched = match_categories(cells, feature, np.zeros(len(cells), bool))
    unseen, *numbers = learned.values(pd.Series(matched)).tolist()
    spellings = defaultdict(list)
    for text, number in zip(texts, numbers, strict=True):
        if not np.array_equal(number, unseen, equal_nan=True):
            spellings[np.nan if np.isnan(number) else number].append(text)
    return unseen, spellings


def _pattern(texts: list[str]) -> str:
    forms = {unicodedata.normalize(form, text) for text in texts for form in ("NFC", "NFD")}
    return f"(?i){_SPACE}*(?:{'|'.join(map(_variants, sorted(forms)))}){_SPACE}*"


def _variants(text: str) -> str:
    if number := _PLAIN_NUMBER.fullmatch(text):
        sign, whole, fraction = number.groups()
        decimals = f"[.,]{fraction}0*" if fraction else "(?:[.,]0*)?"
        return f"{sign or '[+]?'}0*{whole}{decimals}"
    escaped = ("".join(c if c.isalnum() else rf"\x{{{ord(c):x}}}" for c in w) for w in text.split())
    return f"{_SPACE}+".join(escaped)
