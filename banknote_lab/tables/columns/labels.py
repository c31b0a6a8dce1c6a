"""Which column is the label, and which of its values is the positive class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_CATEGORIES
from banknote_lab.tables.cells import (
    GAPS,
    LABEL_NAMES,
    NUMBER_GAPS,
    category_gaps,
    category_key,
    read_categories,
)
from banknote_lab.tables.columns.roles import Profile
from banknote_lab.tables.numerals import is_number
from banknote_lab.tables.phrases import listed, quote, quoted

_HINTS = LABEL_NAMES - {"y"} | {
    *("result", "response", "output", "diagnosis", "status", "decision", "classification"),
    *("churn", "churned", "exited", "attrition", "survived", "default", "fraud", "spam"),
    *("approved", "purchased", "admit", "genuine", "authentic", "counterfeit", "fake", "forged"),
}
_TRAITS = {"sex", "gender", "male", "female", "sexe", "sexo", "geschlecht"}
_TRAITS |= {"marital", "smoking", "employment"}
YES = frozenset(
    {"1", "true", "t", "yes", "y", "oui", "ja", "si", "sí", "sim", "да", "wahr", "vrai"}
)
NO = frozenset({"0", "false", "f", "no", "n", "non", "nein", "não", "нет", "falsch", "faux"})
_FINDINGS = {"counterfeit", "fake", "forged", "fraud", "bad", "fail", "abnormal", "+"}
_WORDLESS = YES | NO | {"+", "-", "pos", "neg", "positive", "negative", "on", "off"}

_LAST = "it comes last, and has few values"
_ONLY = "no other likely column has two values"
_HINTED = "its name suggests it, and it has two values"
GUESSES = (_LAST, _ONLY, _HINTED)
"""Reasons that are weak enough to deserve a note."""


class LabelNeeded(InputError):
    """It is not clear which column is the label. `candidates` has the likeliest first."""

    def __init__(self, message: str, candidates: list[str]) -> None:
        super().__init__(message)
        self.candidates = candidates


class PositiveNeeded(InputError):
    """The label has more than two classes. `classes` has the number of rows of each."""

    def __init__(self, label: str, classes: dict[str, int], problem: str = "") -> None:
        sizes = listed([f"{quote(name)} ({rows:,})" for name, rows in classes.items()], 8)
        super().__init__(
            f"{problem}The label {quote(label)} has {len(classes)} classes: {sizes}. Choose a "
            "positive class to tell from the rest, or another column as the label."
        )
        self.label, self.classes = label, classes


@dataclass(frozen=True, eq=False)
class Classes:
    """A column read as a label."""

    column: Profile
    values: pd.Categorical
    merged: NDArray[np.bool_]
    sizes: dict[str, int]
    """Rows of each class, the largest first."""

    @property
    def is_binary(self) -> bool:
        """A few mistyped labels do not stop a column from being recognised as the label."""
        rows = list(self.sizes.values())
        return len(rows) >= 2 and sum(rows[2:]) <= min(rows[1] / 5, 1 + sum(rows) / 50)

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(map(category_key, self.sizes))

    @property
    def is_wordless(self) -> bool:
        """Whether the values say nothing alone. F is False beside T, but not beside M."""
        return self.keys <= _WORDLESS or any(
            is_number(key) or (key in _WORDLESS and len(key) > 1) for key in self.keys
        )

    def is_called(self, words: frozenset[str] | set[str]) -> bool:
        return bool(words & set(self.column.words))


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
    if len(sizes) > MAX_CATEGORIES:
        return None
    return Classes(column, read.values, read.merged, {k: int(n) for k, n in sizes.items()})


def rank_labels(columns: list[Profile]) -> list[Classes]:
    """The columns that could be the label, the likeliest first."""
    possible = [
        classes
        for classes in map(read_classes, columns)
        if classes and 2 <= len(classes.sizes) <= max(2, len(classes.values) / 3)
    ]
    return sorted(
        possible,
        key=lambda classes: (
            classes.is_binary,
            " ".join(classes.column.words) in LABEL_NAMES,
            classes.is_called(_HINTS),
            not classes.is_called(_TRAITS),
            classes.column in (columns[0], columns[-1]),
            classes.column.position,
        ),
        reverse=True,
    )


def _clear_label(ranked: list[Classes], columns: list[Profile]) -> tuple[Classes, str] | None:
    def placed_at(end: list[Profile]) -> Classes | None:
        column = next((c for c in end if c.role[0] != "ignore" and not c.is_tick), None)
        return next((c for c in ranked if c.column is column and not c.is_called(_TRAITS)), None)

    first, last = placed_at(columns), placed_at(columns[::-1])
    binary = [c for c in ranked if c.is_binary and not c.is_called(_TRAITS)]
    named = [c for c in ranked if " ".join(c.column.words) in LABEL_NAMES]
    hinted = [c for c in binary if c.is_called(_HINTS)]
    # "Class" may also be a ticket's class, and "y" a coordinate.
    sure = [c for c in named if c.is_binary or c is last or not binary]
    if sure:
        return (sure[0], "its name says so") if len(sure) == 1 else None
    if last and last.is_binary:
        if len(binary) == 1 and not named:
            return last, "it is the only likely column with two values"
        # Labels come first too. Only a flag at the front and words at the end settle that.
        rival = first and first.is_binary and (last.is_wordless or not first.is_wordless)
        if last in hinted or not (hinted or rival or named):
            return last, _LAST
        return None
    if len(hinted) == 1 and not (last and last.is_called(_HINTS)):
        return hinted[0], _HINTED
    if last and len(last.sizes) <= 10:  # It may be a label with more classes.
        return None if binary else (last, _LAST)
    if len(binary) == 1 and not named:
        return binary[0], _ONLY
    return None


def label_needed(problem: str, ranked: list[Classes], columns: list[Profile]) -> LabelNeeded:
    names = [classes.column.header for classes in ranked]
    if not names:
        return LabelNeeded(
            f"{problem} No column holds two classes: training needs one that says which class "
            "each row belongs to.",
            [column.header for column in reversed(columns)],
        )
    return LabelNeeded(f"{problem} Choose the label from {quoted(names)}.", names)


def find_label(ranked: list[Classes], columns: list[Profile]) -> tuple[Classes, str]:
    """The label and the reason for taking it."""
    found = _clear_label(ranked, columns)
    if found and found[0].is_called(_HINTS | LABEL_NAMES):
        return found
    # Where the label has one class or too many, a column of two values is likely not meant.
    for column in reversed(columns):
        name = " ".join(column.words)
        placed = column is columns[-1] and not (column.named and found)
        if name in _HINTS or placed:
            classes = read_classes(column)
            one = classes is not None and len(classes.sizes) == 1
            if (one or name in LABEL_NAMES) and (problem := why_not_label(column, classes)):
                raise label_needed(problem, ranked, columns)
    if found:
        return found
    raise label_needed("It is not clear which column is the label.", ranked, columns)


def why_not_label(column: Profile, classes: Classes | None) -> str:
    """Nothing, if the column has two or more classes."""
    if classes is None:
        held = f"{column.distinct:,} different values"
    elif len(classes.sizes) < 2:
        held = f"only one class, {quoted(list(classes.sizes))}" if classes.sizes else "no values"
    else:
        return ""
    return f"The column {quote(column.header)} has {held}, so it cannot be the label."


def pick_positive(classes: Classes, wanted: str | None, default: str | None) -> str:
    """The wanted class, or else the default, or else the rarer of two."""
    header, sizes = classes.column.header, classes.sizes
    if wanted is not None:
        key = category_key(str(wanted))
        for value in sizes:
            if key in (category_key(value), category_key(f"{header} = {value}")):
                return value
        raise PositiveNeeded(header, sizes, f"There is no class {quote(wanted)}. ")
    if len(sizes) > 2:
        raise PositiveNeeded(header, sizes)
    # Of two classes of one size, the one that sounds like a finding, or else the later one.
    keys = {value: category_key(value) for value in sizes}
    return default or max(sizes, key=lambda v: (-sizes[v], keys[v] in _FINDINGS, keys[v]))


def class_names(classes: Classes, positive: str) -> tuple[str, str]:
    """Names that can stand alone, the negative class first."""
    rest = [value for value in classes.sizes if value != positive]
    header = classes.column.header
    if not classes.is_wordless:
        return rest[0] if len(rest) == 1 else f"not {positive}", positive
    negative = f"{header} = {rest[0]}" if len(rest) == 1 else f"{header} ≠ {positive}"
    return negative, f"{header} = {positive}"
