"""A feature's cells in new rows, read as its cells in the training file were."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.tables.cells import (
    BLANK,
    NO,
    YES,
    blank_cells,
    category_gaps,
    category_key,
    cell_text,
    is_clean,
    read_categories,
    with_blank,
)
from banknote_lab.tables.decimal_marks import DecimalMark
from banknote_lab.tables.numerals import CURRENCIES, SIGNS, Numbers, read_numbers
from banknote_lab.tables.phrases import clip, quote, quoted
from banknote_lab.tables.schema import Feature, Notation

TICKS = YES | {"x", "✓", "✔"}

Conflict = tuple[NDArray[np.intp], str]
"""Rows whose number may not mean what it would have meant in training, and why."""


def _synonyms(feature: Feature) -> dict[str, str]:
    """If the feature's two values say yes and no, its own spelling for each way to say them."""
    if len(feature.values) == 2:
        for yes, no in (feature.values, feature.values[::-1]):
            agreeing = TICKS if no == BLANK else YES
            if category_key(yes) in agreeing and (no == BLANK or category_key(no) in NO):
                return dict.fromkeys(agreeing, yes) | dict.fromkeys(NO, no)
    return {}


def match_categories(
    cells: pd.Series, feature: Feature, empty_rows: NDArray[np.bool_] | None
) -> pd.Categorical:
    gaps = category_gaps(feature.na_is_category)
    values = cells.array if is_clean(cells, gaps) else read_categories(cells, gaps).values
    assert isinstance(values, pd.Categorical)
    # A dataset's own column has its blanks named already, and what is left are true gaps.
    is_done = values is cells.array and BLANK in values.categories
    if empty_rows is not None and feature.blank_is_category and not is_done:
        values = with_blank(values, blank_cells(cells) & ~empty_rows)
    if synonyms := _synonyms(feature):
        spelt = [synonyms.get(category_key(value), value) for value in values.categories]
        if spelt != list(values.categories):
            codes, names = pd.factorize(pd.Index(spelt, dtype="str"))
            values = pd.Categorical.from_codes(np.append(codes, -1)[values.codes], names)
    return values


def _mostly_too_large(values: NDArray[np.float64], trained: Notation) -> bool:
    too_large = np.count_nonzero(np.abs(values) > 2 * trained.largest)
    return bool(2 * too_large > np.count_nonzero(values))


def _unit_conflicts(numbers: Numbers, trained: Notation) -> Iterator[Conflict]:
    """A spreadsheet shows 0.8 as `80%` and 12 as `$12`, so those may stand for one another."""
    units = [unit for unit in trained.units if unit]
    for unit, rows in numbers.units.items():
        if unit == "%" and trained.largest <= 2:
            is_format = _mostly_too_large(100 * numbers.values[rows], trained)
        else:
            is_format = unit in CURRENCIES and len(CURRENCIES & numbers.units.keys()) == 1
        if unit not in units and (units or not is_format):
            had = quoted(units) or "plain numbers"
            yield rows, f"is in {quote(unit)}, but the training rows had {had}"
    if trained.units == ("%",):
        rows = np.flatnonzero(numbers.bare & (numbers.values != 0))
        if _mostly_too_large(numbers.values[rows], trained):
            yield rows, 'has no "%", but the training rows had one'


def _conflicts(numbers: Numbers, trained: Notation | None) -> Iterator[Conflict]:
    if numbers.ambiguity and len(numbers.unsettled):
        mark = "comma" if numbers.ambiguity.mark == "," else "point"
        yield numbers.unsettled, f"has a {mark} that could mark decimals or thousands"
    if trained:
        yield from _unit_conflicts(numbers, trained)


def _read(cells: pd.Series, trained: Notation | None, table: DecimalMark) -> Numbers:
    if trained:
        return read_numbers(cells, table, trained)
    # A version 1 model knows no units, and believes the mark that the file's other columns show.
    believed = replace(table, basis="stated") if table.basis == "shown" else table
    return read_numbers(cells, believed).only_units(SIGNS)


@dataclass(frozen=True)
class MatchedNumbers:
    values: NDArray[np.float64]
    unreadable: pd.Series | None
    conflicts: pd.Series | None


def match_numbers(cells: pd.Series, feature: Feature, table: DecimalMark) -> MatchedNumbers:
    numbers = _read(cells, feature.notation, table)
    values, unreadable, conflicts = numbers.values, None, None
    if found := list(_conflicts(numbers, feature.notation)):
        said = [pd.Series(f"{clip(feature.name)} {why}", rows) for rows, why in found]
        conflicts = pd.concat(said)
        conflicts = conflicts[~conflicts.index.duplicated()].sort_index()
        values = values.copy()
        values[conflicts.index] = np.nan
    if len(rows := numbers.unreadable):
        texts = pd.Series([cell_text(c).strip() for c in cells.iloc[rows]], rows, dtype="str")
        if synonyms := _synonyms(feature):
            meant = {t: float(synonyms.get(category_key(t), "nan")) for t in texts.unique()}
            values[rows] = texts.map(meant)
            texts = texts[np.isnan(values[rows])]
        unreadable = texts if len(texts) else None
    return MatchedNumbers(values, unreadable, conflicts)
