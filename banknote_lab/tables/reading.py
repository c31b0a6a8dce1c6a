"""Reading files: everything that the pages, the command line and Python users call."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.tables.columns.building import build_dataset
from banknote_lab.tables.columns.classes import PositiveNeeded
from banknote_lab.tables.columns.labels import LabelNeeded
from banknote_lab.tables.dataset import ColumnRole, Dataset
from banknote_lab.tables.files.layout import ENCODINGS, SEPARATORS, Layout
from banknote_lab.tables.files.source import Source
from banknote_lab.tables.files.table import Table, open_table, sheet_names, table_of_frame
from banknote_lab.tables.phrases import quoted

__all__ = [
    "ENCODINGS",
    "SEPARATORS",
    "ColumnRole",
    "LabelNeeded",
    "Layout",
    "PositiveNeeded",
    "Source",
    "Table",
    "build_dataset",
    "open_table",
    "read_dataset",
    "read_table",
    "sheet_names",
]


def _layout(keywords: dict[str, Any]) -> Layout:
    names = [field.name for field in fields(Layout)]
    if unknown := [keyword for keyword in keywords if keyword not in names]:
        raise InputError(f"There is no keyword {quoted(unknown)}. A layout has {quoted(names)}.")
    return Layout(**keywords)


def read_dataset(
    source: Source | pd.DataFrame,
    label: str | None = None,
    *,
    positive: str | None = None,
    roles: Mapping[str, str] | None = None,
    **layout: Any,
) -> Dataset:
    """Read a table to train on. The other keywords are the fields of `Layout`."""
    if not isinstance(source, pd.DataFrame):
        return build_dataset(open_table(source, _layout(layout)), label, positive, roles)
    if unfit := [keyword for keyword in layout if keyword != "decimal"]:
        raise InputError(f"A DataFrame has no layout to correct. Leave out {quoted(unfit)}.")
    table = table_of_frame(source, _layout(layout).decimal)
    # A frame may name a column by a number or a tuple, for which the table has text.
    names = dict(reversed(list(zip(source.columns, table.frame.columns, strict=True))))
    roles = {names.get(name, name): role for name, role in (roles or {}).items()}
    return build_dataset(
        table, label if label is None else names.get(label, label), positive, roles
    )


def read_table(source: Source, **layout: Any) -> pd.DataFrame:
    """Read rows to classify. The keywords are the fields of `Layout`."""
    return open_table(source, _layout(layout)).frame
