"""Whether a model should learn from a column, or it only names or dates the rows."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.hosting.limits import MIN_ROWS
from banknote_lab.tables.cells import (
    DATE,
    position_name,
)
from banknote_lab.tables.columns.profile import FEW_VALUES, MANY_VALUES, Profile
from banknote_lab.tables.dataset import Role
from banknote_lab.tables.phrases import count

_ID_WORDS = {"id", "uuid", "guid", "identifier", "unnamed", "rowid", "rownames"}
_ID_NAMES = {"name", "fullname", "email", "emailaddress", "mrn", "pid", "uid", "ssn"}
_WEAK_ID_WORDS = {"index", "idx", "no", "nr", "num", "number", "code", "key", "serial", "row"}
_WEAK_ID_WORDS |= {"#", "№", "phone", "account", "ref"}
_OWNER = re.compile(
    "(patient|subject|participant|respondent|person|customer|client|user|student|employee"
    "|member|speaker|animal|device|session|account)(id|no|nr|num|number|code|key|ref|name|#)?"
)
"""The names of columns that say whose row it is."""
_DATE_WORDS = {"date", "datetime", "timestamp", "datum", "fecha", "dob"}
_NUMBERS: tuple[Role, str] = ("number", "numbers")
_ID: tuple[Role, str] = ("id", "an ID")
MAYBE_ID = "numbers, but perhaps an ID"


def find_role(column: Profile) -> tuple[Role, str]:
    """What the column is good for, unless it is the label, and why."""
    if column.sample.empty:
        return "ignore", "empty"
    if _is_date(column):
        return "date", "dates or times"
    if _is_named_id(column):
        return _ID
    return _number_role(column) if column.is_numeric else _text_role(column)


def _is_date(column: Profile) -> bool:
    if column.is_numeric:
        # A spreadsheet's day counts, or the likes of 20240131, under a name that says so.
        named = _DATE_WORDS & set(column.words) and column.words[-2:] != ["to", "date"]
        return bool(named or column.words == ["day"]) and bool((column.filled_numbers > 1e4).all())
    dates = sum(DATE.fullmatch(text) is not None for text in column.sample_texts)
    return column.cells.dtype.kind in "mM" or dates > 0.8 * len(column.sample_texts)


def _is_named_id(column: Profile) -> bool:
    """`patient_id` is an ID though it repeats. A `type_id` with a few values is a category."""
    name = "".join(column.words)
    owner = _OWNER.fullmatch(name)
    if not (owner or name in _ID_NAMES or _ID_WORDS & {*column.words[:1], *column.words[-1:]}):
        return False
    if column.is_numeric and not column.is_whole:
        return False
    # Without digits or an ending, `subject` may as well be one that is taught at school.
    if owner and (owner[2] or all(re.search(r"\d", text) for text in column.sample_texts)):
        return column.distinct >= (FEW_VALUES / 2 if owner[2] else FEW_VALUES)
    return column.distinct > min(MANY_VALUES, max(column.cells.count() / 10, FEW_VALUES))


def _counts_rows(values: NDArray[np.float64], distinct: int) -> bool:
    """Numbering may start again where files were joined, and survives shuffling."""
    counts_up = np.mean(np.diff(values) == 1) > 0.9 and distinct > min(len(values) * 0.9, 60)
    return bool(counts_up or distinct == len(values) == np.ptp(values) + 1)


def _rises_like_a_serial(values: NDArray[np.float64]) -> bool:
    """Measurements that lay this close together would sometimes be equal, or less even."""
    steps = np.diff(values)
    crowded = np.median(steps) <= max(1, len(values) / 20)
    return bool((steps > 0).all() and (crowded or steps.std() < steps.mean() / 3))


def _seldom_repeating_role(column: Profile, all_differ: bool) -> tuple[Role, str]:
    """One weak sign of an ID is not enough: a price index, a sorted income, a large revenue."""
    values, first = column.filled_numbers, column.position == 0
    low, high = (f"{value:.0f}" for value in (values.min(), values.max()))
    digits = len(low) if values.min() > 0 and len(low) == len(high) else 0
    hinted = bool(_WEAK_ID_WORDS & {*column.words[-1:]})
    rising = len(values) >= MIN_ROWS and bool((np.diff(values) > 0).all())
    signs = (
        hinted and set(column.words) <= _WEAK_ID_WORDS,
        hinted and (first or rising or (digits >= 5 and all_differ)),
        column.header == position_name(0) and (column.named or np.median(values) >= 1e5),
        _rises_like_a_serial(values),
        digits >= 13,
        any(re.match(r"0\d", text) for text in column.sample_texts),
    )
    if any(signs):
        return _ID
    return ("number", MAYBE_ID) if hinted or rising or digits >= 9 else _NUMBERS


def _whole_role(column: Profile) -> tuple[Role, str]:
    """Whole numbers are left out if they only tell rows apart."""
    values = column.filled_numbers
    rows, distinct = len(values), len(pd.unique(values))
    if rows < MIN_ROWS / 2 or distinct < rows / 4:
        return _NUMBERS
    if _counts_rows(values, distinct):
        return "ignore", "row numbers"
    if values[1] > values[0] and (np.diff(values) == values[1] - values[0]).all():
        return "ignore", "evenly spaced, like row numbers or dates"
    return _NUMBERS if distinct < 0.9 * rows else _seldom_repeating_role(column, distinct == rows)


def _number_role(column: Profile) -> tuple[Role, str]:
    values = column.filled_numbers
    if not len(values):
        return "ignore", "empty"
    if values.min() < values.max():
        return _whole_role(column) if column.is_whole else _NUMBERS
    return ("category", "one value or blank") if column.is_tick else ("ignore", "only one value")


def _text_role(column: Profile) -> tuple[Role, str]:
    texts = column.sample_texts
    spaces = sum(text.count(" ") for text in texts) / max(len(texts), 1)
    if column.distinct > max(column.cells.count() / 2, MIN_ROWS / 2):
        if all(re.fullmatch(r"-?[\d.,]+ ?(?!-)[^\d\s]{1,6}", text) for text in texts):
            return "ignore", "numbers whose units differ, or multiply them"
        if spaces >= 1:
            return "ignore", "free text"
        return "id", "an ID, or text that seldom repeats"
    if column.distinct > MANY_VALUES and spaces >= 5:
        return "ignore", "free text"
    kinds = len(column.categories.values.categories)
    if kinds < 2:
        return "ignore", "only one value" if kinds else "empty"
    return "category", count(kinds, "different value")
