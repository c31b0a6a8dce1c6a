"""The one route by which new rows reach a model, whether from a file, a frame or a keyboard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.tables.cells import blank_cells, position_name
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.source import Source
from banknote_lab.tables.files.table import Table, cells_to_match, decimal_mark_of, open_table
from banknote_lab.tables.files.workbook import naming_sheet
from banknote_lab.tables.matching.locating import locate, locate_label
from banknote_lab.tables.matching.places import Located
from banknote_lab.tables.matching.true_labels import read_labels
from banknote_lab.tables.matching.values import match_categories, match_numbers
from banknote_lab.tables.phrases import listed, quote
from banknote_lab.tables.schema import Schema


@dataclass(frozen=True, eq=False)
class MatchedRows:
    cells: pd.DataFrame
    """The rows as the user gave them."""
    schema: Schema
    features: pd.DataFrame
    """As in a `Dataset`. A cell that is unreadable or in conflict is a gap here."""
    unreadable: dict[str, pd.Series]
    """By feature and row position, the text that is no number."""
    conflicts: dict[str, pd.Series]
    """By feature and row position, a clause that says why the row can have no verdict."""
    notes: list[str]
    """What the reader skipped, and which column was taken as what if names did not say."""

    @cached_property
    def _label(self) -> tuple[pd.Series | None, dict[str, int] | None]:
        return locate_label(self.cells, self.schema)

    @property
    def label_cells(self) -> pd.Series | None:
        return self._label[0]

    @cached_property
    def labels(self) -> NDArray[np.float64] | None:
        """Each row's class as its place among the model's, or NaN, if the rows have labels."""
        cells, coding = self._label
        return None if cells is None else read_labels(cells, self.schema, coding)


def _empty_rows(frame: pd.DataFrame) -> NDArray[np.bool_]:
    """Rows that are blank, or that could not be split and so stand whole in the first column."""
    rows = np.arange(len(frame))
    for place in range(1, frame.shape[1]):
        rows = rows[blank_cells(frame.iloc[rows, place])]
    first, empty = frame.iloc[rows, 0], np.zeros(len(frame), bool)
    unsplit = first.astype("str").str.contains("[,;\t|]").to_numpy() & (frame.shape[1] > 1)
    empty[rows] = blank_cells(first) | unsplit
    return empty


def _position_notes(located: Located, schema: Schema, names: Sequence[str]) -> list[str]:
    if located.by is None:
        return []
    roles = {name: quote(name) for name in names} | {schema.label.name: "the label"}
    taken = {place: roles[name] for name, place in located.places.items() if name in roles}
    pairs = [f"{position_name(place)} as {taken[place]}" for place in sorted(taken)]
    return [f"Columns were matched by {located.by}: {listed(pairs, 12)}."]


def _match_frame(frame: pd.DataFrame, schema: Schema, names: Sequence[str] | None) -> MatchedRows:
    by_name = {feature.name: feature for feature in schema.features}
    used = schema.features if names is None else [by_name[name] for name in names]
    located, mark = locate(frame, schema, used), decimal_mark_of(frame)
    empty = _empty_rows(frame) if any(feature.blank_is_category for feature in used) else None
    columns: dict[str, pd.Categorical | NDArray[np.float64]] = {}
    unreadable, conflicts = {}, {}
    for feature in used:
        cells = cells_to_match(frame, located.places[feature.name], feature.notation)
        if feature.kind == "category":
            columns[feature.name] = match_categories(cells, feature, empty)
            continue
        numbers = match_numbers(cells, feature, mark)
        columns[feature.name] = numbers.values
        if numbers.unreadable is not None:
            unreadable[feature.name] = numbers.unreadable
        if numbers.conflicts is not None:
            conflicts[feature.name] = numbers.conflicts
    features = pd.DataFrame(columns, pd.RangeIndex(len(frame)), copy=False)
    notes = _position_notes(located, schema, list(columns))
    return MatchedRows(frame, schema, features, unreadable, conflicts, notes)


def match_rows(
    source: Source | Table | pd.DataFrame,
    schema: Schema,
    names: Sequence[str] | None = None,
    layout: Layout | None = None,
) -> MatchedRows:
    """The features `names` of `schema`, or all of them. A frame's clean columns are not copied."""
    if isinstance(source, pd.DataFrame):
        return _match_frame(source, schema, names)
    if not isinstance(source, Table):
        source = open_table(source, layout or Layout(), schema=schema)
    with naming_sheet(source.layout.sheet):
        matched = _match_frame(source.frame, schema, names)
    return replace(matched, notes=source.notes + matched.notes)
