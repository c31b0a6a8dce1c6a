"""A column read as a label: its classes, and which of two is the positive one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_CLASSES, MIN_CLASS_ROWS
from banknote_lab.tables.cells import (
    GAPS,
    NO,
    NUMBER_GAPS,
    YES,
    category_gaps,
    category_key,
    cell_text,
    read_categories,
    say_nothing_alone,
    tidy,
)
from banknote_lab.tables.columns.profile import FEW_VALUES, Profile
from banknote_lab.tables.numerals import is_number, parse_numbers
from banknote_lab.tables.phrases import listed, quote, quoted

_YES_LIKE = YES | {"+", "pos", "positive", "on"}
_NO_LIKE = NO | {"-", "-1", "neg", "negative", "off"}
_ALARMS = {"counterfeit", "fake", "forged", "fraud", "bad", "fail", "abnormal"}


class PositiveNeeded(InputError):
    """The positive class that was asked for is not one of the label's `classes`."""

    def __init__(self, label: str, classes: dict[str, int], wanted: str) -> None:
        sizes = listed([f"{quote(name)} ({rows:,})" for name, rows in classes.items()], 8)
        super().__init__(
            f"There is no class {quote(wanted)}. The label {quote(label)} has {sizes}."
        )
        self.label, self.classes = label, classes


@dataclass(frozen=True, eq=False)
class Classes:
    column: Profile
    values: pd.Categorical
    merged: NDArray[np.bool_]
    sizes: dict[str, int]
    """Rows of each class, the largest first."""

    @property
    def is_binary(self) -> bool:
        """Two classes, and at most a few strays that may be mistyped."""
        rows = list(self.sizes.values())
        return len(rows) >= 2 and sum(rows[2:]) <= min(rows[1] / 5, 1 + sum(rows) / 40)

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(map(category_key, self.sizes))

    @property
    def is_wordless(self) -> bool:
        return say_nothing_alone(self.keys)

    @property
    def trainable(self) -> list[str]:
        """The classes with enough rows to split."""
        return [value for value, rows in self.sizes.items() if rows >= MIN_CLASS_ROWS]

    @property
    def are_many_numbers(self) -> bool:
        return len(self.sizes) > FEW_VALUES and all(map(is_number, self.keys))

    @property
    def are_measurements(self) -> bool:
        """Numbers that name classes are whole, and most of them repeat."""
        return self.are_many_numbers and (
            any("." in key for key in self.keys)
            or not len(self.sizes) * 0.75 <= len(self.trainable) <= MAX_CLASSES
        )

    def untrimmed(self) -> Self:
        """Each class that has only one spelling, under exactly that one."""
        cells = self.column.cells.dropna().unique()
        spellings = pd.Series([cell_text(cell) for cell in cells], dtype=object)
        only = spellings[~spellings.map(category_key).duplicated(keep=False)]
        names = {tidy(text): text for text in only if text.isprintable()}
        sizes = {names.get(name, name): rows for name, rows in self.sizes.items()}
        return replace(self, values=self.values.rename_categories(names), sizes=sizes)


def read_classes(column: Profile) -> Classes | None:
    """None if the column has too many values. `None` and `NA` are classes where they must be."""
    if not column.has_few_values:
        return None
    keys = set(
        map(category_key, read_categories(column.cells.drop_duplicates(), ()).values.categories)
    )
    proper = keys - NUMBER_GAPS
    gaps = category_gaps(column.na_is_category and len(proper) != 2)
    if len(proper) >= 2 and all(is_number(key) or key in YES | NO for key in proper):
        gaps = NUMBER_GAPS
    elif len(keys - GAPS) == 1:
        gaps = GAPS - {"na", "n/a", "null"}
    read = read_categories(column.cells, gaps)
    sizes = read.values.value_counts().sort_values(ascending=False, kind="stable")
    return Classes(column, read.values, read.merged, {k: int(n) for k, n in sizes.items()})


def why_not_label(column: Profile, classes: Classes | None) -> str:
    """Nothing, if the column holds classes."""
    name = f"The column {quote(column.header)}"
    if classes.are_measurements if classes else column.is_numeric:
        return (
            f"{name} holds measurements ({column.distinct:,} different numbers), and only classes "
            "can be predicted. To use it, sort its numbers into classes such as low and high."
        )
    if classes is None or len(classes.trainable) > MAX_CLASSES:
        return (
            f"{name} has {column.distinct:,} different values, but a label may have at most "
            f"{MAX_CLASSES} classes."
        )
    if len(classes.sizes) < 2:
        held = f"only one class, {quoted(list(classes.sizes))}" if classes.sizes else "no values"
        return f"{name} has {held}, so it cannot be the label."
    return ""


def find_class(classes: Classes, wanted: str) -> str:
    header, key = classes.column.header, category_key(str(wanted))
    for value in classes.sizes:
        if key in (category_key(value), category_key(f"{header} = {value}")):
            return value
    raise PositiveNeeded(header, classes.sizes, wanted)


def usual_positive(sizes: dict[str, int]) -> str:
    """Of two classes, yes unless no is under a third of the rows. Otherwise the rarer."""
    keys = {value: category_key(value) for value in sizes}
    for yes, no in (list(sizes), list(sizes)[::-1]):
        if keys[yes] in _YES_LIKE and keys[no] in _NO_LIKE:
            return no if 2 * sizes[no] < sizes[yes] else yes
    # Of two of one size, the one that sounds like an alarm, or else the later one.
    return max(sizes, key=lambda value: (-sizes[value], keys[value] in _ALARMS, keys[value]))


def in_order(values: list[str]) -> list[str]:
    """Numbers by size, so that 10 follows 9, and then words by the alphabet."""
    sizes = dict(zip(values, np.nan_to_num(parse_numbers(values), nan=np.inf), strict=True))
    return sorted(values, key=lambda value: (sizes[value], category_key(value)))
