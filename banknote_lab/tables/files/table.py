"""A file's rows and columns, with nothing yet made of them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.tables.cells import blank_cells, cell_text, matches, position_name, tidy
from banknote_lab.tables.decimal_marks import (
    OTHER_MARK,
    Ambiguity,
    DecimalMark,
    find_ambiguity,
    settle,
)
from banknote_lab.tables.files.arff import is_arff, read_arff
from banknote_lab.tables.files.budget import ReadingClaim, check_shape
from banknote_lab.tables.files.decoding import decode, encoding_notes
from banknote_lab.tables.files.delimited import read_delimited
from banknote_lab.tables.files.grid import Grid, is_text
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.parquet import read_parquet
from banknote_lab.tables.files.source import Source, blame_file, load, source_name
from banknote_lab.tables.files.training_words import TrainingWords
from banknote_lab.tables.files.workbook import list_sheets, naming_sheet, read_workbook
from banknote_lab.tables.numerals import find_decimal, plain_numbers
from banknote_lab.tables.phrases import quoted
from banknote_lab.tables.schema import Notation, Schema

_THREADS = 2
_JUDGED_ROWS = 200
_FIND_OUT = Layout()


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    """Every row and column. A column is numbers if it plainly holds them, and otherwise text.
    Read for a model, every cell of a text file stays as it was written."""
    layout: Layout
    sheets: tuple[str, ...]
    name: str
    notes: list[str]
    lines: NDArray[np.int64]
    """Each row's line in the file, or its row in the sheet, counted from 1."""
    unsplit: NDArray[np.bool_]
    """Rows that could not be split into columns, and stand whole in the first."""
    label: str | None = None
    never_features: tuple[str, ...] = ()
    """What the file itself says of its columns."""
    corrections: Layout = _FIND_OUT
    """The parts of `layout` that were given, and not found out."""
    index: tuple[pd.Series, ...] = ()
    """The levels of a DataFrame's index that have a name or hold dates."""


def unique_names(names: list[str]) -> list[str]:
    """Repeats are numbered: `size`, `size (2)`."""
    taken, repeats, result = set(names), dict.fromkeys(names, 0), []
    for name in names:
        repeats[name] += 1
        while repeats[name] > 1 and f"{name} ({repeats[name]})" in taken:
            repeats[name] += 1
        result.append(name if repeats[name] == 1 else f"{name} ({repeats[name]})")
    return result


def set_decimal_mark(frame: pd.DataFrame, decimal: DecimalMark) -> None:
    frame.attrs.update(decimal=decimal.mark, decimal_basis=decimal.basis)


def decimal_mark_of(frame: pd.DataFrame) -> DecimalMark:
    """What the reader found, or else what the frame's own text shows."""
    if "decimal_basis" in frame.attrs:
        return DecimalMark(frame.attrs["decimal"], frame.attrs["decimal_basis"])
    worded = [p for p, dtype in enumerate(frame.dtypes) if dtype in ("str", "string", "object")]
    cells = frame.iloc[:_JUDGED_ROWS, worded].to_numpy(object).flat if worded else ()
    return find_decimal((cell for cell in cells if isinstance(cell, str)), None)


def cells_to_match(frame: pd.DataFrame, position: int, trained: Notation | None) -> pd.Series:
    """A column, with 8.25 turned back into 8,250 if the reader guessed and the model knows."""
    cells = frame.iloc[:, position]
    example = frame.attrs.get("ambiguous", {}).get(cells.name)
    if example and trained and cells.dtype.kind == "f":
        ambiguity = Ambiguity(example)
        if settle(ambiguity, decimal_mark_of(frame), trained) == OTHER_MARK[ambiguity.mark]:
            return cells.mask(cells.abs() < 1_000, (1_000 * cells).round())
    return cells


def _numbers(cells: pa.ChunkedArray, decimal: DecimalMark) -> tuple[pa.ChunkedArray | None, str]:
    """The column as numbers unless that loses something, and a cell if all could be thousands."""
    numbers = plain_numbers(cells, decimal.mark)
    if numbers is None or numbers.type == pa.int64() or decimal.basis == "stated":
        return numbers, ""
    if not (ambiguity := find_ambiguity(cells)):
        return numbers, ""
    # Once they are numbers, `8.000` could no longer be told from a bare `8`.
    has_bare = matches(cells, r"^[^.,]*\d[^.,]*$").any()
    return (
        (None, "")
        if has_bare or settle(ambiguity, decimal) is None
        else (numbers, ambiguity.example)
    )


def _series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_integer(column.type) and column.null_count:
        signed = pa.types.is_signed_integer(column.type)
        return column.to_pandas(
            types_mapper=lambda _: pd.Int64Dtype() if signed else pd.UInt64Dtype()
        )
    series = column.to_pandas()
    # Numbers in one chunk are lent by Arrow, and could not be edited.
    return series.copy() if column.num_chunks == 1 else series


def _read_grid(
    source: Source, layout: Layout, claim: ReadingClaim, words: TrainingWords | None
) -> Grid:
    data, kind = load(source, claim)
    if kind == "parquet":
        return read_parquet(data, claim)
    if kind == "workbook":
        return read_workbook(data, layout, claim, words)
    data, encoding = decode(data, layout.encoding, claim)
    if is_arff(data):
        grid = read_arff(data, encoding, claim)
    else:
        grid = read_delimited(data, replace(layout, encoding=encoding, sheet=None), claim, words)
    if layout.encoding is None:
        grid.notes[:0] = encoding_notes(data, encoding)
    return grid


def _names(headers: Sequence[str], notes: list[str]) -> list[str]:
    headers = [header or position_name(position) for position, header in enumerate(headers)]
    names = unique_names(headers)
    if renamed := [name for name, header in zip(names, headers, strict=True) if name != header]:
        notes.append(f"Repeated column names were numbered: {quoted(renamed)}.")
    return names


def _frame(grid: Grid, as_written: bool) -> pd.DataFrame:
    stated = DecimalMark(grid.layout.decimal, "stated") if grid.layout.decimal else DecimalMark()
    decimal = grid.decimal or stated

    def convert(position: int) -> tuple[pd.Series, str]:
        # The text of each column is let go as soon as its numbers are made.
        cells, grid.columns[position] = grid.columns[position], None
        if not is_text(cells):
            return _series(cells), ""
        numbers, ambiguous = (None, "") if as_written else _numbers(cells, decimal)
        typed = pc.if_else(pc.equal(cells, ""), None, cells) if numbers is None else numbers
        return _series(typed), ambiguous

    with blame_file("file"), ThreadPoolExecutor(_THREADS) as pool:
        columns, ambiguous = zip(*pool.map(convert, range(len(grid.columns))), strict=True)
    headers = [tidy(name) for name in grid.names or [""] * len(columns)]
    # Stray separators make columns with neither a name nor a value.
    kept = [
        i
        for i, cells in enumerate(columns)
        if not grid.names or headers[i] or not blank_cells(cells).all()
    ]
    names = dict(zip(_names([headers[i] for i in kept], grid.notes), kept, strict=True))
    frame = pd.DataFrame({name: columns[i] for name, i in names.items()}, copy=False)
    frame.attrs["header"] = grid.names is not None
    if grid.layout.decimal:
        set_decimal_mark(frame, decimal)
    # Only a model can tell whether these were more than a title, or thousands after all.
    if grid.title:
        frame.attrs["title"] = tuple(grid.title)
    if any(ambiguous):
        frame.attrs["ambiguous"] = {name: ambiguous[i] for name, i in names.items() if ambiguous[i]}
    return frame


def open_table(
    source: Source,
    layout: Layout = _FIND_OUT,
    name: str | None = None,
    *,
    schema: Schema | None = None,
) -> Table:
    """What `layout` leaves open is found out, with the help of a model's `schema` if given."""
    with ReadingClaim() as claim:
        grid = _read_grid(source, layout, claim, TrainingWords.of(schema) if schema else None)
        with naming_sheet(grid.layout.sheet):
            if not len(grid.lines) or not grid.columns:
                raise InputError(
                    "The file has a header but no rows. If that line is a row of data, "
                    "read the file without a header."
                )
            check_shape(rows=len(grid.lines))
            frame = _frame(grid, as_written=schema is not None)
        name = name or source_name(source)
        unsplit = np.isin(grid.lines, grid.unsplit)
        table = Table(
            frame,
            grid.layout,
            grid.sheets,
            name,
            grid.notes,
            grid.lines,
            unsplit,
            grid.label and tidy(grid.label),
            tuple(map(tidy, grid.never_features)),
            layout,
        )
        # The frame holds the claim, because it may outlive its table.
        memory.hold(frame, int(frame.memory_usage(deep=True).sum()) + grid.lines.nbytes)
    pa.default_memory_pool().release_unused()
    return table


def _as_in_a_file(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "fiubmM" or isinstance(cells.dtype, pd.StringDtype):
        return cells
    return cells.astype(object).map(cell_text, na_action="ignore").astype("str")


def table_of_frame(frame: pd.DataFrame, decimal: str | None = None) -> Table:
    """A copy of a frame from elsewhere, with the names and types that a file's would have."""
    rows, width = frame.shape
    check_shape(rows, width)
    named = list(frame.columns) != list(range(width))
    names = _names([tidy(str(name)) if named else "" for name in frame.columns], [])
    columns = {}
    with ReadingClaim() as claim:
        claim.cover(rows=rows, columns=width)
        for name, (_, cells) in zip(names, frame.reset_index(drop=True).items(), strict=True):
            columns[name] = _as_in_a_file(cells)
        copy = pd.DataFrame(columns, copy=True)
    set_decimal_mark(copy, DecimalMark(decimal, "stated") if decimal else decimal_mark_of(frame))
    layout = Layout(header=frame.attrs.get("header", named))
    lines, unsplit = 1 + np.arange(rows), np.zeros(rows, bool)
    table = Table(copy, layout, (), "table", [], lines, unsplit)
    return replace(table, corrections=Layout(decimal=decimal), index=index_levels(frame))


def index_levels(frame: pd.DataFrame) -> tuple[pd.Series, ...]:
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    return tuple(
        _as_in_a_file(pd.Series(level.array, name=tidy(str(level.name or "index"))))
        for level in levels
        if level.name or isinstance(level, pd.DatetimeIndex | pd.PeriodIndex)
    )


def sheet_names(source: Source) -> tuple[str, ...]:
    """The sheets of a workbook. Anything else, or a broken workbook, has none."""
    try:
        with ReadingClaim() as claim:
            data, kind = load(source, claim)
            return list_sheets(data, claim) if kind == "workbook" else ()
    except InputError:
        return ()
