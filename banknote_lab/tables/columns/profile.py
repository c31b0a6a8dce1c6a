"""One column of a table, in each of the ways that it can be read."""

import re
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.hosting.limits import MAX_CLASSES, MIN_ROWS
from banknote_lab.tables.cells import (
    GAPS,
    Categories,
    blank_cells,
    category_gaps,
    cell_text,
    name_words,
    read_categories,
    with_blank,
)
from banknote_lab.tables.dataset import Role
from banknote_lab.tables.decimal_marks import DecimalMark
from banknote_lab.tables.numerals import BOUND, SIGNS, Numbers, read_numbers
from banknote_lab.tables.schema import Feature, Notation

FEW_VALUES = 10
MANY_VALUES = 50
_SAMPLE_ROWS = 1_000
_TELLING_BLANKS = 0.2  # So many blanks are more likely to mean "none" than "unknown".
_MULTIPLIERS = {"k", "K", "M", "B", "bn", "mn"}  # Unlike a unit, they cannot be left off.


class Profile:
    """One column of a table. Each reading of it is made when first needed."""

    def __init__(self, cells: pd.Series, position: int, decimal: DecimalMark, named: bool) -> None:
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
        """A word after the numbers is their unit if nearly all of them have it."""
        numbers = read_numbers(self.cells, self.decimal)
        most = 0.98 * np.count_nonzero(np.abs(numbers.values) > 0) if numbers.units else 0
        shared = {unit for unit, rows in numbers.units.items() if len(rows) >= most}
        return numbers.only_units(SIGNS | shared - _MULTIPLIERS)

    @property
    def notation(self) -> Notation:
        numbers = self.numbers
        has_bare = not numbers.units or numbers.values[numbers.bare].any()
        return Notation(
            decimal=numbers.decimal,
            thousands=numbers.thousands,
            units=tuple(sorted([*numbers.units, ""] if has_bare else numbers.units)),
            largest=max(self.filled_numbers.max(), -self.filled_numbers.min()),
        )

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
        return self.sample.nunique() <= FEW_VALUES and (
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
        """A stray word leaves numbers numbers, but `0, 1, 2, 3+` or `6 kg, 9 kg` are categories."""
        if self.cells.dtype.kind in "fiubmM":
            return self.cells.dtype.kind in "fiu"
        if np.isnan(read_numbers(self.sample, self.decimal).values).all():
            return False
        readable, strays = self.filled_numbers, self.numbers.unreadable
        filled = len(readable) + len(strays)
        worded = self.cells.iloc[self.numbers.respelled[:_SAMPLE_ROWS]].astype("str")
        has_words = self.numbers.units.keys() - SIGNS or worded.str.contains(BOUND).any()
        if len(strays) <= max(1, 0.02 * filled) and not has_words:
            return len(readable) > len(strays)
        few_words = len(strays) <= 0.1 * filled or self.cells.iloc[strays].nunique() <= 3
        return few_words and len(pd.unique(readable)) > FEW_VALUES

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
            return feature(
                kind="number", values=("0", "1") if is_flag else (), notation=self.notation
            )
        return feature(
            kind="category",
            na_is_category=self.na_is_category,
            blank_is_category=self.blank_is_category,
            values=tuple(sorted(self.categories.values.value_counts().nlargest(MANY_VALUES).index)),
        )
