"""How a table's rows are related: by an ID, as copies, and in time."""

import re
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.runs.splits.copies import count_repeated, find_copies, joined
from banknote_lab.runs.splits.dependence import class_dependence, feature_dependence, in_order
from banknote_lab.runs.splits.owners import owner_columns
from banknote_lab.runs.splits.parts import Rows
from banknote_lab.runs.splits.times import read_times
from banknote_lab.tables.cells import GAPS, name_words
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.phrases import quote

FEWEST_GROUPS = 3
_FEWEST_REPEATS = 0.01
"""The share of rows that must repeat an ID. Fewer cannot move a score, and may be slips."""
_FEWEST_COPIES, _FEWEST_BANKNOTE_COPIES = 0.03, 0.15
"""The share of a class that must have a copy. The banknotes have 5%, and keep their split."""
_BIRTH = re.compile(
    r"birth|\b(?:dob|born|bday)\b|geburt|geboorte|naissance|nasci|nacimiento|рожден|出生|生年"
)


class Relations:
    """Of some rows of a dataset. Each finding is made when first needed, and kept."""

    def __init__(self, dataset: Dataset, rows: slice) -> None:
        self.features, self.codes = dataset.features.iloc[rows], dataset.codes[rows]
        self.classes, self.banknotes = dataset.classes, dataset.schema.banknotes
        self._test_from = dataset.test_from
        self.ids = {name: cells.iloc[rows] for name, cells in dataset.ids.items()}
        self.dates = {name: cells.iloc[rows] for name, cells in dataset.dates.items()}
        self._values: dict[str, Rows] = {}
        self._groups: dict[str, Rows] = {}
        self._times: dict[str, dict[str, Rows]] = {}
        self._drift: dict[tuple[str, bool], bool] = {}

    def cells(self, column: str) -> pd.Series:
        for columns in (self.ids, self.dates, self.features):
            if column in columns:
                return columns[column]
        raise InputError(f"The table has no ID, date or feature {quote(column)} to split by.")

    @cached_property
    def copies(self) -> Rows | None:
        least = _FEWEST_BANKNOTE_COPIES if self.banknotes else _FEWEST_COPIES
        return find_copies(self.features, self.codes, least)

    @cached_property
    def repeated_in_test_file(self) -> int:
        assert self._test_from is not None
        return count_repeated(self.features, self._test_from)

    def values(self, column: str) -> Rows:
        """A number for each different value of a column, and -1 for a gap."""
        if column not in self._values:
            place, values = pd.factorize(self.cells(column))
            if column not in self.features and values.dtype.kind == "O":
                texts = pd.Series(values).astype("str")
                if not (stripped := texts.str.strip()).equals(texts):
                    place = np.append(pd.factorize(stripped)[0], -1)[place]
                    stripped = stripped.drop_duplicates()
                place = np.where(np.append(stripped.str.lower().isin(GAPS), True)[place], -1, place)
            self._values[column] = place.astype(np.int32)
        return self._values[column]

    def groups(self, column: str) -> Rows:
        """Rows with one value, joined with their copies. A row with a gap stands alone."""
        if column not in self._groups:
            values = self.values(column)
            groups = np.where(values < 0, values.max() + np.cumsum(values < 0), values)
            groups = groups.astype(np.int32)
            self._groups[column] = groups if self.copies is None else joined(groups, self.copies)
        return self._groups[column]

    @cached_property
    def repeating_ids(self) -> dict[str, bool]:
        """Whether an ID's rows tend to share their class. The ID where they do so most is first."""
        found = {}
        for column in self.ids:
            values = self.values(column)
            sizes = np.bincount(values + 1)[1:]
            if np.maximum(sizes - 1, 0).sum() >= _FEWEST_REPEATS * len(values):
                rows = np.flatnonzero(np.append(sizes > 1, False)[values]).astype(np.int32)
                found[column] = max(class_dependence(self.codes, in_order(values, rows)), 1)
        return {name: found[name] > 1 for name in sorted(found, key=lambda name: -found[name])}

    @cached_property
    def owners(self) -> list[str]:
        return owner_columns(self.features, self.codes, np.flatnonzero(self._originals))

    @cached_property
    def _originals(self) -> NDArray[np.bool_]:
        """One row of each set of copies, which share all their values whatever else ties them."""
        if self.copies is None:
            return np.ones(len(self.codes), bool)
        return ~pd.Series(self.copies).duplicated().to_numpy()

    def times(self, column: str) -> dict[str, Rows]:
        if column not in self._times:
            self._times[column] = read_times(self.cells(column))
        return self._times[column]

    def has_order(self, column: str) -> bool:
        """Whether its dates can be read, and differ."""
        return any(times.max() > 0 for times in self.times(column).values())

    def order_matters(self, column: str, classes_only: bool) -> bool:
        """Whether rows drift, or follow their neighbours, under either reading of the dates."""
        if (column, classes_only) not in self._drift:
            self._drift[column, classes_only] = any(
                self._drifts(times, classes_only) for times in self.times(column).values()
            )
        return self._drift[column, classes_only]

    def _drifts(self, times: Rows, classes_only: bool) -> bool:
        counted = (times >= 0) & self._originals
        if times.max() < 1 or not counted.any():
            return False
        rows = in_order(times, np.flatnonzero(counted).astype(np.int32))
        return class_dependence(self.codes, rows) > 1 or (
            not classes_only and feature_dependence(self.features, self.codes, rows) > 1
        )

    @property
    def event_dates(self) -> list[str]:
        """A birth date says how old someone is, and not when the row was made."""
        return [name for name in self.dates if not _BIRTH.search(" ".join(name_words(name)))]


_FOUND: WeakKeyDictionary[Dataset, dict[bool, Relations]] = WeakKeyDictionary()


def relations_of(dataset: Dataset, with_test_file: bool = False) -> Relations:
    """Of the table's own rows, since a separate test file must have no say in training."""
    found = _FOUND.setdefault(dataset, {})
    if with_test_file not in found:
        rows = slice(None if with_test_file else dataset.test_from)
        found[with_test_file] = Relations(dataset, rows)
    return found[with_test_file]


def split_columns(dataset: Dataset) -> dict[str, list[str]]:
    """The columns that can serve a split by `group` and by `time`, the likeliest first."""
    relations = relations_of(dataset)
    sample = relations.features.iloc[:: len(relations.codes) // 5_000 + 1]
    numbers = sample.select_dtypes("number")
    whole = [str(name) for name, cells in numbers.items() if not (cells % 1).any()]
    kinds = sample[[name for name in sample if name in whole or name not in numbers]].nunique()
    repeating = [str(name) for name, n in kinds.items() if FEWEST_GROUPS <= n <= len(sample) / 2]
    owners = [*relations.repeating_ids, *relations.owners]
    return {
        "group": [*dict.fromkeys([*owners, *repeating, *relations.dates])],
        "time": [*dict.fromkeys([*relations.event_dates, *relations.dates, *whole, *numbers])],
    }
