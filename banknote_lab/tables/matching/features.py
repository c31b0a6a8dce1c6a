"""Taking a model's columns from another table, and cleaning them as in training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.tables.cells import (
    BLANK,
    NO,
    YES,
    blank_cells,
    category_gaps,
    category_key,
    cell_text,
    is_clean,
    position_name,
    read_categories,
    with_blank,
)
from banknote_lab.tables.files.separators import split_line
from banknote_lab.tables.matching.locating import Located, locate, locate_label
from banknote_lab.tables.matching.true_labels import read_truth
from banknote_lab.tables.numerals import parse_number, read_numbers
from banknote_lab.tables.phrases import listed, quote
from banknote_lab.tables.schema import Feature, Schema

__all__ = [
    "Matched",
    "category_key",
    "match",
    "parse_number",
    "position_note",
    "split_line",
    "true_labels",
]

_TICKS = YES | {"x", "✓", "✔"}


@dataclass(frozen=True, eq=False)
class Matched:
    features: pd.DataFrame
    unreadable: dict[str, pd.Series]
    """By feature and row position, the text that was not a number and became a gap."""


def _find(frame: pd.DataFrame, schema: Schema, names: Sequence[str]) -> Located:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"The rows to classify must be a DataFrame, not {type(frame).__name__}. "
            "Use read_table for a file, or pandas.DataFrame for other values."
        )
    by_name = {feature.name: feature for feature in schema.features}
    if list(frame.columns) in (list(by_name), list(names)) and "header" not in frame.attrs:
        return Located({str(name): place for place, name in enumerate(frame.columns)})
    return locate(frame, schema, [by_name[name] for name in names])


def _synonyms(feature: Feature) -> dict[str, str]:
    """If the feature's two values say yes and no, its own spelling for each way to say them."""
    if len(feature.values) == 2:
        for yes, no in (feature.values, feature.values[::-1]):
            agreeing = _TICKS if no == BLANK else YES
            if category_key(yes) in agreeing and (no == BLANK or category_key(no) in NO):
                return dict.fromkeys(agreeing, yes) | dict.fromkeys(NO, no)
    return {}


def _has_no_values(frame: pd.DataFrame) -> NDArray[np.bool_]:
    """Rows that are blank, or that could not be split and so stand whole in the first column."""
    rows = np.arange(len(frame))
    for place in range(1, frame.shape[1]):
        rows = rows[blank_cells(frame.iloc[rows, place])]
    first, empty = frame.iloc[rows, 0], np.zeros(len(frame), bool)
    unsplit = first.astype("str").str.contains("[,;\t|]").to_numpy() & (frame.shape[1] > 1)
    empty[rows] = blank_cells(first) | unsplit
    return empty


def _categories(
    cells: pd.Series, feature: Feature, empty: NDArray[np.bool_] | None
) -> pd.Categorical:
    gaps = category_gaps(feature.na_is_category)
    values = cells.array if is_clean(cells, gaps) else read_categories(cells, gaps).values
    assert isinstance(values, pd.Categorical)
    # A dataset's own column has its blanks named already, and what is left are true gaps.
    is_done = values is cells.array and BLANK in values.categories
    if empty is not None and feature.blank_is_category and not is_done:
        values = with_blank(values, blank_cells(cells) & ~empty)
    if synonyms := _synonyms(feature):
        spelt = [synonyms.get(category_key(value), value) for value in values.categories]
        if spelt != list(values.categories):
            codes, names = pd.factorize(pd.Index(spelt, dtype="str"))
            values = pd.Categorical.from_codes(np.append(codes, -1)[values.codes], names)
    return values


def _numbers(
    cells: pd.Series, feature: Feature, decimal: str | None
) -> tuple[NDArray[np.float64], pd.Series | None]:
    """The numbers, and the texts that were none."""
    numbers = read_numbers(cells, decimal)
    values, rows = numbers.values, numbers.unreadable
    if not len(rows):
        return values, None
    texts = pd.Series([cell_text(c).strip() for c in cells.iloc[rows].tolist()], rows, dtype="str")
    if synonyms := _synonyms(feature):
        meant = {text: float(synonyms.get(category_key(text), "nan")) for text in texts.unique()}
        values[rows] = texts.map(meant)
        texts = texts[np.isnan(values[rows])]
    return values, texts if len(texts) else None


def match(frame: pd.DataFrame, schema: Schema, names: Sequence[str]) -> Matched:
    """The features `names` of `schema`, taken from any frame. Clean columns are not copied."""
    places = _find(frame, schema, names).places
    by_name = {feature.name: feature for feature in schema.features}
    empty = _has_no_values(frame) if any(by_name[n].blank_is_category for n in names) else None
    columns: dict[str, pd.Categorical | NDArray[np.float64]] = {}
    unreadable = {}
    for name in names:
        cells, feature = frame.iloc[:, places[name]], by_name[name]
        if feature.kind == "category":
            columns[name] = _categories(cells, feature, empty)
            continue
        columns[name], texts = _numbers(cells, feature, frame.attrs.get("decimal"))
        if texts is not None:
            unreadable[name] = texts
    return Matched(pd.DataFrame(columns, pd.RangeIndex(len(frame)), copy=False), unreadable)


def position_note(frame: pd.DataFrame, schema: Schema, names: Sequence[str]) -> str | None:
    """Which column `match` takes as what, unless it goes by their names."""
    located = _find(frame, schema, names)
    if located.by is None:
        return None
    roles = {name: quote(name) for name in names} | {schema.label.name: "the label"}
    taken = {place: roles[name] for name, place in located.places.items() if name in roles}
    pairs = [f"{position_name(place)} as {taken[place]}" for place in sorted(taken)]
    return f"Columns were matched by {located.by}: {listed(pairs, 12)}."


def true_labels(frame: pd.DataFrame, schema: Schema) -> NDArray[np.float64] | None:
    """Each row's class as its place among the model's, or NaN, if the frame has labels."""
    if not isinstance(frame, pd.DataFrame) or not (found := locate_label(frame, schema)):
        return None
    cells, forged = found
    labels = read_truth(cells, schema, forged)
    return None if labels is None or np.isnan(labels).all() else labels
