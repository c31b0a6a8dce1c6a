"""A file's rows and columns, with nothing yet made of them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.tables.cells import cell_text, position_name, tidy
from banknote_lab.tables.files.arff import is_arff, read_arff
from banknote_lab.tables.files.budget import Claims, check_shape, reserve_reading
from banknote_lab.tables.files.decoding import decode, encoding_notes
from banknote_lab.tables.files.delimited import read_delimited
from banknote_lab.tables.files.grid import Grid, is_text
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.parquet import read_parquet
from banknote_lab.tables.files.source import Source, blame_file, load, source_name
from banknote_lab.tables.files.training_words import TrainingWords
from banknote_lab.tables.files.workbook import list_sheets, read_workbook
from banknote_lab.tables.numerals import plain_numbers
from banknote_lab.tables.phrases import quoted
from banknote_lab.tables.schema import Schema

_THREADS = 2
_FIND_OUT = Layout()


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    """Every row and column. A column is numbers if that loses nothing, and otherwise text."""
    layout: Layout
    sheets: tuple[str, ...]
    name: str
    notes: list[str]
    lines: NDArray[np.int64]
    """Each row's line in the file, or its row in the sheet, counted from 1."""
    unsplit: NDArray[np.bool_]
    """Rows that could not be split into columns, and stand whole in the first."""


def unique_names(names: list[str]) -> list[str]:
    """Repeats are numbered: `size`, `size (2)`."""
    taken, repeats, result = set(names), dict.fromkeys(names, 0), []
    for name in names:
        repeats[name] += 1
        while repeats[name] > 1 and f"{name} ({repeats[name]})" in taken:
            repeats[name] += 1
        result.append(name if repeats[name] == 1 else f"{name} ({repeats[name]})")
    return result


def _typed(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    if not is_text(cells):
        return cells
    numbers = plain_numbers(cells, decimal)
    return pc.if_else(pc.equal(cells, ""), None, cells) if numbers is None else numbers


def _series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_integer(column.type) and column.null_count:
        signed = pa.types.is_signed_integer(column.type)
        return column.to_pandas(
            types_mapper=lambda _: pd.Int64Dtype() if signed else pd.UInt64Dtype()
        )
    series = column.to_pandas()
    # Numbers in one chunk are lent by Arrow, and could not be edited.
    return series.copy() if column.num_chunks == 1 else series


def _read_grid(source: Source, layout: Layout, claims: Claims, words: TrainingWords | None) -> Grid:
    data, kind = load(source, claims)
    if kind == "parquet":
        return read_parquet(data, claims)
    if kind == "workbook":
        return read_workbook(data, layout, claims, words)
    data, encoding = decode(data, layout.encoding, claims)
    if is_arff(data):
        grid = read_arff(data, encoding, claims)
    else:
        grid = read_delimited(data, replace(layout, encoding=encoding, sheet=None), claims, words)
    if layout.encoding is None:
        grid.notes[:0] = encoding_notes(data, encoding)
    return grid


def _frame(grid: Grid) -> pd.DataFrame:
    def convert(position: int) -> pd.Series:
        # The text of each column is let go as soon as its numbers are made.
        column, grid.columns[position] = grid.columns[position], None
        return _series(_typed(column, grid.layout.decimal or "."))

    with blame_file("file"), ThreadPoolExecutor(_THREADS) as pool:
        columns = list(pool.map(convert, range(len(grid.columns))))
    headers = [tidy(name) for name in grid.names or [""] * len(columns)]
    if grid.names:  # Stray separators make columns with neither a name nor a value.
        kept = [i for i, column in enumerate(columns) if headers[i] or column.notna().any()]
        columns, headers = [columns[i] for i in kept], [headers[i] for i in kept]
    headers = [header or position_name(position) for position, header in enumerate(headers)]
    names = unique_names(headers)
    if renamed := [name for name, header in zip(names, headers, strict=True) if name != header]:
        grid.notes.append(f"Repeated column names were numbered: {quoted(renamed)}.")
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)
    frame.attrs.update(header=grid.names is not None, decimal=grid.layout.decimal)
    if grid.title:  # Only a model can tell whether it was more than a title.
        frame.attrs["title"] = tuple(grid.title)
    return frame


def open_table(
    source: Source,
    layout: Layout = _FIND_OUT,
    name: str | None = None,
    *,
    schema: Schema | None = None,
) -> Table:
    """What `layout` leaves open is found out, with the help of a model's `schema` if given."""
    with Claims() as claims:
        grid = _read_grid(source, layout, claims, TrainingWords.of(schema) if schema else None)
        if not len(grid.lines) or not grid.columns:
            raise InputError(
                "The file has a header but no rows. If that line is a row of data, "
                "read the file without a header (header=False)."
            )
        check_shape(rows=len(grid.lines))
        frame = _frame(grid)
        name = name or source_name(source)
        unsplit = np.isin(grid.lines, grid.unsplit)
        table = Table(frame, grid.layout, grid.sheets, name, grid.notes, grid.lines, unsplit)
        # The frame holds the claim, because it may outlive its table.
        memory.hold(frame, int(frame.memory_usage(deep=True).sum()) + grid.lines.nbytes)
    pa.default_memory_pool().release_unused()
    return table


def table_of_frame(frame: pd.DataFrame) -> Table:
    """A copy of a frame from elsewhere, with the names and types that a file's would have."""
    rows, width = frame.shape
    check_shape(rows, width)
    named = list(frame.columns) != list(range(width))
    headers = [tidy(str(name)) if named else "" for name in frame.columns]
    names = unique_names([header or position_name(place) for place, header in enumerate(headers)])
    columns = {}
    with reserve_reading(int(frame.memory_usage(deep=True).sum())):
        for name, (_, cells) in zip(names, frame.reset_index(drop=True).items(), strict=True):
            if cells.dtype.kind not in "fiubmM" and not isinstance(cells.dtype, pd.StringDtype):
                cells = cells.astype(object).map(cell_text, na_action="ignore").astype("str")
            columns[name] = cells
        copy = pd.DataFrame(columns, copy=True)
    layout = Layout(decimal=frame.attrs.get("decimal"), header=frame.attrs.get("header", named))
    return Table(copy, layout, (), "table", [], 1 + np.arange(rows), np.zeros(rows, bool))


def sheet_names(source: Source) -> tuple[str, ...]:
    """The sheets of a workbook. Anything else, or a broken workbook, has none."""
    try:
        with Claims() as claims:
            data, kind = load(source, claims)
            return list_sheets(data, claims) if kind == "workbook" else ()
    except InputError:
        return ()
