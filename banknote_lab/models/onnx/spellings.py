"""From a category's text to the number of its input, however the text is spelt.

ONNX can change a text's case only by the machine's locale, so regular expressions do the matching.
"""

import re
import unicodedata
from functools import reduce
from operator import add, or_

import numpy as np
import pandas as pd

from banknote_lab.models.inputs import CategoryInput
from banknote_lab.models.metrics import Floats
from banknote_lab.models.onnx.graph import Tensor
from banknote_lab.tables.cells import GAPS, NO, category_key
from banknote_lab.tables.matching.values import TICKS, match_categories
from banknote_lab.tables.schema import Feature

_SPACE = r"[\s\pZ\x0b\x1c-\x1f\x85]"
"""What Python's `split` splits at."""
_PLAIN_NUMBER = re.compile(r"(-?)([0-9]+)(?:\.([0-9]+))?")
_LONGEST_PATTERN = 10_000
"""RE2 refuses a pattern that takes too much memory."""
_UNSEEN = "\ue000"


def category_numbers(texts: Tensor, learned: CategoryInput, feature: Feature) -> Tensor:
    """As `CategoryInput.values`.

    Each distinct text is matched once. One pattern finds each binary digit of its meaning's place,
    so that thousands of categories take few patterns.
    """
    distinct, _, rows = texts.graph.apply_for(3, "Unique", texts)
    numbers, places = _meanings(learned, feature)
    digits = []
    for digit in (1 << power for power in range((len(numbers) - 1).bit_length())):
        patterns = _patterns([variants for variants, place in places.items() if place & digit])
        found = (distinct.then("RegexFullMatch", pattern=pattern) for pattern in patterns)
        digits.append(reduce(or_, found).as_index() * digit)
    return rows.look_up_in(reduce(add, digits).look_up_in(numbers)).new_axis(1)


def _meanings(learned: CategoryInput, feature: Feature) -> tuple[Floats, dict[str, int]]:
    """The numbers that a text can come to, an unseen one's first, and each pattern's place there.

    They are found by having the model read every text that it knows, so that it alone has rules.
    """
    names = (*learned.categories, *learned.rare)
    texts = sorted({*names, *map(category_key, names), *GAPS, *TICKS, *NO})
    cells = pd.Series([_UNSEEN, *texts], dtype="str")
    matched = match_categories(cells, feature, np.zeros(len(cells), bool))
    places, numbers = pd.factorize(learned.values(pd.Series(matched)), use_na_sentinel=False)
    return numbers, {
        _variants(unicodedata.normalize(form, text)): place
        for text, place in zip(texts, places[1:].tolist(), strict=True)
        for form in ("NFC", "NFD")
    }


def _patterns(choices: list[str]) -> list[str]:
    joined: list[str] = []
    for choice in choices:
        if joined and len(joined[-1]) + len(choice) < _LONGEST_PATTERN:
            joined[-1] += "|" + choice
        else:
            joined.append(choice)
    return [f"(?i){_SPACE}*(?:{each}){_SPACE}*" for each in joined]


def _variants(text: str) -> str:
    if number := _PLAIN_NUMBER.fullmatch(text):
        sign, whole, fraction = number.groups()
        decimals = f"[.,]{fraction}0*" if fraction else "(?:[.,]0*)?"
        return f"{sign or '[+]?'}0*{whole}{decimals}"
    escaped = ("".join(c if c.isalnum() else rf"\x{{{ord(c):x}}}" for c in w) for w in text.split())
    return f"{_SPACE}+".join(escaped)
