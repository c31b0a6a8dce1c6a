"""What each column holds, and whether a model should learn from it."""

import re
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.hosting.limits import MIN_ROWS
from banknote_lab.tables.cells import (
    DATE,
    GAPS,
    Categories,
    blank_cells,
    category_gaps,
    cell_text,
    name_words,
    position_name,
    read_categories,
    with_blank,
)
from banknote_lab.tables.dataset import Role
from banknote_lab.tables.numerals import Numbers, read_numbers
from banknote_lab.tables.phrases import count
from banknote_lab.tables.schema import MAX_CLASSES, Feature

FEW_VALUES = 10
_MANY_VALUES = 50
_SAMPLE_ROWS = 1_000
_TELLING_BLANKS = 0.2  # So many blanks are more likely to mean "none" than "unknown".
_ID_WORDS = {"id", "uuid", "guid", "identifier", "unnamed", "rowid", "rownames"}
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


class Profile:
    """One column of a table. Each reading of it is made when first needed."""

    def __init__(self, cells: pd.Series, position: int, decimal: str | None, named: bool) -> None:
        self.cells, self.position, self.decimal, self.named = cells, position, decimal, named
        self.header = str(cells.name)
        self.words = name_words(self.header)

    def of_rows(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(self.cells[rows], self.position, self.decimal, self.named)

    @cached_property
    def sample(self) -> pd.Series:
        """Cells from all over the column, which spare most columns a full look."""
        step = len(self.cells) // _SAMPLE_ROWS | 1
        sample = self.cells.iloc[::step].dropna()
        return sample if len(sample) >= MIN_ROWS else self.cells.dropna().iloc[:_SAMPLE_ROWS]

    @cached_property
    def numbers(self) -> Numbers:
        return read_numbers(self.cells, self.decimal)

    @cached_property
    def distinct(self) -> int:
        return int(self.cells.nunique())

    @cached_property
    def has_few_values(self) -> bool:
        most = 4 * MAX_CLASSES  # Room for several spellings of each.
        return self.sample.nunique() <= most and self.distinct <= most

    @cached_property
    def na_is_category(self) -> bool:
        """Among EU and APAC, NA is North America."""
        texts = {cell_text(cell).strip() for cell in self.sample.unique()}
        codes = all(re.fullmatch("[A-Z]{2,5}", text) for text in texts)
        return codes and "NA" in texts and not texts & {"YES", "TRUE", "FALSE", "MALE"}

    @cached_property
    def _written(self) -> Categories:
        return read_categories(self.cells, category_gaps(self.na_is_category))

    @cached_property
    def blanks(self) -> NDArray[np.bool_]:
        gaps = self._written.values.codes < 0
        return blank_cells(self.cells) if gaps.any() else gaps

    @cached_property
    def is_tick(self) -> bool:
        """One value or nothing, such as `x` or blank."""
        return self.has_few_values and (
            len(self._written.values.categories) == 1 and bool(self.blanks.any())
        )

    @cached_property
    def blank_is_category(self) -> bool:
        filled = len(self._written.values.categories) > 0
        return self.is_tick or (filled and bool(self.blanks.mean() >= _TELLING_BLANKS))

    @cached_property
    def categories(self) -> Categories:
        if not self.blank_is_category:
            return self._written
        return Categories(with_blank(self._written.values, self.blanks), self._written.merged)

    @cached_property
    def is_numeric(self) -> bool:
        """A stray word leaves numbers numbers, but `0, 1, 2, 3+` are categories."""
        if self.cells.dtype.kind in "fiubmM":
            return self.cells.dtype.kind in "fiu"
        if np.isnan(read_numbers(self.sample, self.decimal).values).all():
            return False
        values, strays = self.numbers.values, self.numbers.unreadable
        readable = values[~np.isnan(values)]
        filled = len(readable) + len(strays)
        if len(strays) <= max(1, 0.02 * filled):
            return len(readable) > len(strays)
        few_words = len(strays) <= 0.1 * filled or self.cells.iloc[strays].nunique() <= 3
        return few_words and len(pd.unique(readable)) > FEW_VALUES

    @cached_property
    def role(self) -> tuple[Role, str]:
        """What the column is good for, unless it is the label, and why."""
        if self.sample.empty:
            return "ignore", "empty"
        if _is_date(self):
            return "date", "dates or times"
        if _is_named_id(self):
            return _ID
        return _number_role(self) if self.is_numeric else _text_role(self)

    @cached_property
    def sample_texts(self) -> list[str]:
        texts = (cell_text(cell).strip() for cell in self.sample.iloc[:200])
        return [text for text in texts if text.casefold() not in GAPS]

    @cached_property
    def filled_numbers(self) -> NDArray[np.float64]:
        gaps = np.isnan(self.numbers.values)
        return self.numbers.values[~gaps] if gaps.any() else self.numbers.values

    @cached_property
    def is_whole(self) -> bool:
        values = self.filled_numbers
        return all((part == np.floor(part)).all() for part in (values[:100], values))

    def values(self, role: Role) -> NDArray[np.float64] | pd.Categorical:
        return self.numbers.values if role == "number" else self.categories.values

    def as_feature(self, name: str, role: Role) -> Feature:
        """What a model must remember of the column."""
        feature = partial(Feature, name=name, header=self.header, position=self.position)
        if role == "number":
            values = self.filled_numbers
            is_flag = all(np.isin(part, (0, 1)).all() for part in (values[:100], values))
            return feature(kind="number", values=("0", "1") if is_flag else ())
        return feature(
            kind="category",
            na_is_category=self.na_is_category,
            blank_is_category=self.blank_is_category,
            values=tuple(
                sorted(self.categories.values.value_counts().nlargest(_MANY_VALUES).index)
            ),
        )


def _is_date(column: Profile) -> bool:
    if column.is_numeric:
        # A spreadsheet's day counts, or the likes of 20240131, under a name that says so.
        return bool(_DATE_WORDS & set(column.words)) and bool((column.filled_numbers > 1e4).all())
    dates = sum(DATE.fullmatch(text) is not None for text in column.sample_texts)
    return column.cells.dtype.kind in "mM" or dates > 0.8 * len(column.sample_texts)


def _is_named_id(column: Profile) -> bool:
    """`patient_id` is an ID though it repeats. A `type_id` with a few values is a category."""
    owner = _OWNER.fullmatch("".join(column.words))
    if not (owner or _ID_WORDS & {*column.words[:1], *column.words[-1:]}):
        return False
    if column.is_numeric and not column.is_whole:
        return False
    # Without digits or an ending, `subject` may as well be one that is taught at school.
    if owner and (owner[2] or all(re.search(r"\d", text) for text in column.sample_texts)):
        return column.distinct >= (FEW_VALUES / 2 if owner[2] else FEW_VALUES)
    return column.distinct > min(_MANY_VALUES, max(column.cells.count() / 10, FEW_VALUES))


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
            return "ignore", "numbers with a unit, which must be removed to use them"
        if spaces >= 1:
            return "ignore", "free text"
        return "id", "an ID, or text that seldom repeats"
    if column.distinct > _MANY_VALUES and spaces >= 5:
        return "ignore", "free text"
    kinds = len(column.categories.values.categories)
    if kinds < 2:
        return "ignore", "only one value" if kinds else "empty"
    return "category", count(kinds, "different value")
