"""Sheets of xlsx and xls workbooks."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from functools import partial, reduce
from itertools import islice
from typing import Any

import numpy as np
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MIN_ROWS
from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.tables.cells import cell_text
from banknote_lab.tables.columns.ambiguous_numbers import check_points
from banknote_lab.tables.files.budget import TEXT_CELL_BYTES, Claims, check_shape, check_size
from banknote_lab.tables.files.grid import Grid, describe_start, settle_decimal, text_columns
from banknote_lab.tables.files.header import SAMPLE_ROWS, find_outline
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.source import ZIP, blame_file
from banknote_lab.tables.files.training_words import Known
from banknote_lab.tables.phrases import quote, quoted

_SHEET_CELL_BYTES = 32
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(.{12})\x00\x00", re.DOTALL)


def _open(data: bytes, claims: Claims) -> CalamineWorkbook:
    if data.startswith(ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_size(unpacked, unpacked=True)
        claims.add(len(data) + 2 * unpacked)
    else:  # Every sheet of an xls file is laid out as it opens.
        sizes = (struct.unpack("<4xI2xH", found) for found in _XLS_DIMENSIONS.findall(data))
        cells = sum(rows * columns for rows, columns in sizes if rows <= 2**16 and columns <= 256)
        claims.add(10 * len(data) + cells * _SHEET_CELL_BYTES)
    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _largest_area(data: bytes) -> int:
    """Cells up to the farthest filled one. The library takes memory for all, even empty ones."""
    areas = [0]
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            rows, letters = 0, {b"A"}
            with archive.open(name) as part:
                while "worksheets/" in name and (block := part.read(MEGABYTE)):
                    if cells := _FILLED_CELL.findall(block):
                        letters.update(cell[0] for cell in cells)
                        rows = max(rows, int(cells[-1][1]))
            last = max(letters, key=lambda column: (len(column), column))
            areas.append(rows * reduce(lambda number, letter: 26 * number + letter - 64, last, 0))
    return max(areas)


def _sheet_names(book: CalamineWorkbook, visible: bool = False) -> tuple[str, ...]:
    return tuple(
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
        and (not visible or sheet.visible == SheetVisibleEnum.Visible)
    )


def list_sheets(data: bytes, claims: Claims) -> tuple[str, ...]:
    with blame_file("workbook"):
        return _sheet_names(_open(data, claims))


def _pick_sheet(book: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    """The wanted sheet, or the first that is big enough to train on, or else the biggest."""
    names = _sheet_names(book)
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if wanted is not None:
        if wanted not in names:
            raise InputError(f"There is no sheet {quote(wanted)}. Choose from {quoted(names)}.")
        return load(wanted)
    sizes = {}
    for name in _sheet_names(book, visible=True) or names:
        sheet = load(name)
        if sheet.height >= MIN_ROWS and sheet.width > 1:
            return sheet
        sizes[name] = (sheet.width > 1, sheet.height * sheet.width)
    return load(max(sizes, key=sizes.__getitem__))


def _rows(sheet: CalamineSheet, skip: int) -> Iterator[list[Any]]:
    """Rows from the top of the sheet, but from its first used column."""
    return islice(sheet.iter_rows(preserve_errors=True), skip, None)


def _text(cell: object, decimal: str = ".") -> str:
    if isinstance(cell, float):
        return cell_text(cell).replace(".", decimal)
    return cell.value if isinstance(cell, CellError) else str(cell)


def read_workbook(data: bytes, layout: Layout, claims: Claims, known: Known | None) -> Grid:
    with blame_file("workbook"):
        book = _open(data, claims)
        if data.startswith(ZIP):
            claims.add(_largest_area(data) * _SHEET_CELL_BYTES)
        sheet = _pick_sheet(book, layout.sheet)
    if not sheet.height:
        raise InputError(f"The sheet {quote(sheet.name)} is empty. Choose one that holds a table.")
    check_shape(columns=sheet.width)
    claims.add(sheet.height * sheet.width * 2 * TEXT_CELL_BYTES)

    skip = layout.skip_lines or 0
    with blame_file("workbook"):
        first = list(islice(_rows(sheet, skip), min(SAMPLE_ROWS, 20 + 100_000 // sheet.width)))
    sample = [[_text(cell) for cell in row] for row in first]
    outline = find_outline(sample, layout.header, layout.skip_lines is not None, False, known)
    sheets, notes = _sheet_names(book), []
    if len(sheets) > 1 and layout.sheet is None:
        notes.append(f"Read the sheet {quote(sheet.name)}, one of {len(sheets)} in the workbook.")
    notes += describe_start(sample, range(skip + 1, skip + 1 + len(sample)), outline)
    # Only numbers that are stored as text have a decimal mark. The others are given the same one.
    typed_in = [[cell for cell in row if isinstance(cell, str)] for row in first[outline.body :]]
    dotted = not layout.decimal and any(re.search(r"\d\.\d{3}", " ".join(r)) for r in typed_in)
    decimal = settle_decimal(typed_in, Layout(decimal=layout.decimal), notes)
    with blame_file("workbook"):
        rows = _rows(sheet, skip + outline.body)
        columns = text_columns(([_text(c, decimal) for c in row] for row in rows), outline.width)
    layout = Layout(None, None, decimal, outline.names is not None, skip + outline.top, sheet.name)
    lines = skip + outline.body + 1 + np.arange(len(columns[0]))
    grid = Grid(columns, outline.names, lines, layout, notes, sheets=sheets, title=outline.title)
    grid.drop(grid.blank_rows(), "blank row")
    grid.drop_extras()
    if dotted:
        check_points(grid)
    return grid
