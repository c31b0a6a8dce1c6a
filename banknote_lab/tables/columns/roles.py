"""What each column holds, and whether a model should learn from it."""

import re
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.hosting.limits import MAX_CATEGORIES, MIN_ROWS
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

_SAMPLE_ROWS = 1_000
_TELLING_BLANKS = 0.2  # So many blanks are more likely to mean "none" than "unknown".
_ID_WORDS = {"id", "uuid", "guid", "identifier", "unnamed", "rowid", "rownames"}
_WEAK_ID_WORDS = {"index", "idx", "no", "nr", "num", "number", "code", "key", "serial", "row"}
_WEAK_ID_WORDS |= {"#", "№", "phone", "account", "ref"}
_DATE_WORDS = {"date", "datetime", "timestamp", "datum", "fecha", "dob"}
_NUMBERS: tuple[Role, str] = ("number", "numbers")
MAYBE_ID = "numbers, but perhaps an ID"


class Profile:
    """One column of a table. Each reading of it is made when first needed."""

    def __init__(self, cells: pd.Series, position: int, decimal: str | None, named: bool) -> None:
        self.cells, self.position, self.decimal, self.named = cells, position, decimal, named
        self.header = str(cells.name)
        self.words = name_words(self.header)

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
        most = 4 * MAX_CATEGORIES  # Room for several spellings of each.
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
        return few_words and len(pd.unique(readable)) > 10

    @cached_property
    def role(self) -> tuple[Role, str]:
        """What the column is good for, unless it is the label, and why."""
        if self.sample.empty:
            return "ignore", "empty"
        return _number_role(self) if self.is_numeric else _text_role(self)

    @property
    def has_id_name(self) -> bool:
        return bool(_ID_WORDS & {*self.words[:1], *self.words[-1:]})


def _is_date(column: Profile, values: NDArray[np.float64]) -> bool:
    """A spreadsheet's day counts, or the likes of 20240131, under a name that says so."""
    return bool(_DATE_WORDS & set(column.words)) and values.min() > 10_000


def _whole_role(column: Profile, values: NDArray[np.float64]) -> tuple[Role, str]:
    """Whole numbers are left out if they only tell rows apart."""
    rows, distinct = len(values), len(pd.unique(values))
    if column.has_id_name and distinct > min(MAX_CATEGORIES, rows / 2):
        return "ignore", "an ID"
    if rows < MIN_ROWS / 2 or distinct < rows / 4:
        return _NUMBERS
    steps = np.diff(values)
    # Numbering may start again where files were joined, and survives shuffling.
    counts_up = np.mean(steps == 1) > 0.9 and distinct > min(rows * 0.9, 60)
    if counts_up or distinct == rows == np.ptp(values) + 1:
        return "ignore", "row numbers"
    if steps[0] > 0 and (steps == steps[0]).all():
        return "ignore", "evenly spaced, like row numbers or dates"
    if distinct < 0.9 * rows:
        return _NUMBERS
    low, high = values.min(), values.max()
    first, unnamed = column.position == 0, column.header == position_name(0)
    digits = len(f"{low:.0f}") if low > 0 and len(f"{low:.0f}") == len(f"{high:.0f}") else 0
    hinted = bool(_WEAK_ID_WORDS & {*column.words[-1:]})  # So is a price index.
    rising = bool((steps > 0).all())  # So is an income by which the file was sorted.
    # Measurements that lay this close together would sometimes be equal.
    crowded = np.median(steps) <= max(1, rows / 20)
    signs = (
        hinted and set(column.words) <= _WEAK_ID_WORDS,
        hinted and (first or rising or (digits >= 5 and distinct == rows)),
        first and unnamed and (column.named or np.median(values) >= 1e5),
        rising and (crowded or steps.std() < steps.mean() / 3 or (digits >= 6 and rows >= 100)),
        digits >= 9,
        column.sample.astype("str").str.match(r"\s*0\d").any(),
    )
    if any(signs):
        return "ignore", "an ID"
    return ("number", MAYBE_ID) if hinted or (rising and rows >= MIN_ROWS) else _NUMBERS


def _number_role(column: Profile) -> tuple[Role, str]:
    values = column.numbers.values
    if (gaps := np.isnan(values)).any():
        values = values[~gaps]
    if not len(values):
        return "ignore", "empty"
    if values.min() == values.max():
        return (
            ("category", "one value or blank") if column.is_tick else ("ignore", "only one value")
        )
    if _is_date(column, values):
        return "ignore", "dates"
    whole = all((part == np.floor(part)).all() for part in (values[:100], values))
    return _whole_role(column, values) if whole else _NUMBERS


def _text_role(column: Profile) -> tuple[Role, str]:
    texts = [cell_text(cell).strip() for cell in column.sample.iloc[:200]]
    texts = [text for text in texts if text.casefold() not in GAPS]
    dates = sum(DATE.fullmatch(text) is not None for text in texts)
    if column.cells.dtype.kind in "mM" or dates > 0.8 * len(texts):
        return "ignore", "dates or times"
    wordy = sum(text.count(" ") for text in texts) / max(len(texts), 1)
    if column.distinct > max(column.cells.count() / 2, MIN_ROWS / 2):
        if all(re.fullmatch(r"-?[\d.,]+ ?(?!-)[^\d\s]{1,6}", text) for text in texts):
            return "ignore", "numbers with a unit, which must be removed to use them"
        return "ignore", "free text" if wordy >= 1 else "an ID, or text that seldom repeats"
    if column.distinct > MAX_CATEGORIES and (column.has_id_name or wordy >= 5):
        return "ignore", "an ID" if column.has_id_name else "free text"
    kinds = len(column.categories.values.categories)
    if kinds < 2:
        return "ignore", "only one value" if kinds else "empty"
    return "category", count(kinds, "different value")
