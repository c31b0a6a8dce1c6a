"""Cells as text: their spellings, their gaps, and when two of them mean the same."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

GAPS = frozenset(
    {"", "?", "na", "n/a", "nan", "null", "<na>", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
"""Keys that mean "no value" in any column."""
NUMBER_GAPS = GAPS | {"none", "nil", "missing", "n.a", "n.a.", "-", "--", "–", "—", "."}
"""Among numbers these do too. Among words, they may be categories."""
BLANK = "(blank)"
"""The category of blank cells, in a column where they mean something."""
LABEL_NAMES = frozenset(
    {"class", "label", "labels", "target", "y", "outcome", "classe", "clase", "klasse", "класс"}
)
YES = frozenset(
    {"1", "true", "t", "yes", "y", "oui", "ja", "si", "sí", "sim", "да", "wahr", "vrai"}
)
NO = frozenset({"0", "false", "f", "no", "n", "non", "nein", "não", "нет", "falsch", "faux"})
_WORDLESS = YES | NO | {"+", "-", "pos", "neg", "positive", "negative", "on", "off"}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[+-]\d\d:?\d\d)?"
DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}"
    rf"|(?:\d\d?[-/. ]*)?{_MONTH}[-/ ](?:\d\d?,? )?\d{{2,4}}|\d{{4}}年\d\d?月\d\d?日"
    rf"|(?:19|20)\d\d[-/][01]\d|\d{{8}}t\d{{6}})(?:,?[ t]{_TIME})?|{_TIME}",
    re.IGNORECASE,
)
_NUMERAL = re.compile(r"[+-]?[0-9]{1,40}(?:[.,][0-9]{0,40})?(?:[eE][+-]?[0-9]{1,2})?")


def category_gaps(na_is_category: bool) -> frozenset[str]:
    return GAPS - {"na"} if na_is_category else GAPS


def tidy(text: str) -> str:
    """Text without padding or wrapping quotes, and with one way to write True and False."""
    text = " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1].strip()
    return text.capitalize() if text.lower() in ("true", "false") else text


def category_key(text: str) -> str:
    """What spellings of one category share: `Yes` and ` yes`, or `1` and `1.0`."""
    key = unicodedata.normalize("NFKC", tidy(text)).casefold().replace("−", "-")
    if _NUMERAL.fullmatch(key):
        digits = f"{Decimal(key.replace(',', '.')):f}"
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return key.removesuffix(".") or key


def say_nothing_alone(keys: Collection[str]) -> bool:
    """Whether values need their column's name. F is False beside T, but not beside M."""
    return set(keys) <= _WORDLESS or any(
        _NUMERAL.fullmatch(key) or (key in _WORDLESS and len(key) > 1) for key in keys
    )


def name_key(name: object) -> str:
    """What spellings of one column name share."""
    return unicodedata.normalize("NFKC", tidy(str(name))).casefold()


def loose_key(name: object) -> str:
    return re.sub(r"[\s_.#-]+", "", name_key(name)).replace("curtosis", "kurtosis")


def name_words(name: str) -> list[str]:
    """`customerID` and `customer_id` are both made of `customer` and `id`."""
    return re.findall(r"[^\W_]+|[#№]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def position_name(position: int) -> str:
    return f"column {position + 1}"


def cell_text(cell: object) -> str:
    """A typed cell as a person would write it."""
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0")
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None else str(cell)


def matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Where a regular expression is found."""
    return np.asarray(pc.match_substring_regex(texts, pattern).fill_null(False))


def distinct_texts(column: pd.Series) -> tuple[NDArray[np.intp], pa.Array]:
    """Each distinct cell as text, and which of them each row holds. A gap is -1."""
    if column.dtype == object:  # Such cells may be unhashable, and True would count as 1.
        column = column.map(cell_text, na_action="ignore").astype("str")
    codes, distinct = pd.factorize(column)
    if isinstance(distinct.dtype, pd.StringDtype):
        return codes, pa.chunked_array(pa.array(distinct, pa.large_string())).combine_chunks()
    return codes, pa.array(map(cell_text, distinct), pa.large_string())


@dataclass(frozen=True)
class Categories:
    values: pd.Categorical
    merged: NDArray[np.bool_]
    """Rows that spelt their category another way, padding aside."""


def read_categories(column: pd.Series, gaps: Collection[str] = GAPS) -> Categories:
    """Sorted categories of text, each under its most common spelling."""
    codes, distinct = distinct_texts(column)
    texts = [tidy(text) for text in distinct.to_pylist()]
    keys = [category_key(text) for text in texts]
    rows = np.bincount(codes + 1, minlength=len(texts) + 1)[1:]
    spelling: dict[str, str] = {}
    for index in np.argsort(-rows, kind="stable"):
        if keys[index] not in gaps:
            spelling.setdefault(keys[index], texts[index])
    place = {key: index for index, key in enumerate(sorted(spelling))}
    # The extra last entry of each look-up serves the gaps.
    recoded = np.array([*(place.get(key, -1) for key in keys), -1])
    merged = [spelling.get(key, text) != text for key, text in zip(keys, texts, strict=True)]
    names = pd.Index([spelling[key] for key in place], dtype="str")
    return Categories(
        pd.Categorical.from_codes(recoded[codes], names), np.array([*merged, False])[codes]
    )


def blank_cells(column: pd.Series) -> NDArray[np.bool_]:
    """Cells with nothing in them. `?` and `NA` say that a value is unknown, which is more."""
    if column.dtype.kind in "fiubmM":
        return column.isna().to_numpy()
    codes, texts = distinct_texts(column)
    return np.append(matches(texts, r"^[\s\pZ]*$"), True)[codes]


def with_blank(values: pd.Categorical, rows: NDArray[np.bool_]) -> pd.Categorical:
    values = values.copy() if BLANK in values.categories else values.add_categories(BLANK)
    values[rows] = BLANK
    return values


def is_clean(column: pd.Series, gaps: frozenset[str]) -> bool:
    """Whether the column is categories already, as `read_categories` would give them."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return False
    names = column.dtype.categories.tolist()
    return (_are_clean if len(names) < 100 else _are_clean.__wrapped__)(tuple(names), gaps)


@lru_cache(maxsize=256)
def _are_clean(names: tuple[object, ...], gaps: frozenset[str]) -> bool:
    keys = {category_key(name) for name in names if isinstance(name, str) and name == tidy(name)}
    return len(keys - gaps) == len(names)
