"""Sheets of xlsx and xls workbooks."""

import io
import re
import struct
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from itertools import islice
from typing import Any

import numpy as np
import pyarrow.compute as pc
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
from banknote_lab.tables.cells import cell_text, loose_key, matches
from banknote_lab.tables.files.budget import ReadingClaim, check_shape, check_size
from banknote_lab.tables.files.first_rows import SAMPLE_ROWS
from banknote_lab.tables.files.grid import Grid, describe_start, text_columns
from banknote_lab.tables.files.header import find_start
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.source import ZIP, blame_file
from banknote_lab.tables.files.training_words import TrainingWords
from banknote_lab.tables.numerals import find_decimal
from banknote_lab.tables.phrases import quote, quoted

_GLOSSARY_COLUMNS = 5
"""A glossary has its names in one of its first columns."""
_TOP_ROWS = 10
_GLOSSARY_NAME = re.compile(
    r"glossar|dictionary|code ?book|read ?me|legend|metadata|definitions|^(?:variables|notes)$",
    re.IGNORECASE,
)
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(.{12})\x00\x00", re.DOTALL)


@contextmanager
def naming_sheet(sheet: str | None) -> Iterator[None]:
    """The fault may be that the wrong sheet was read, so every error says which one was."""
    try:
        yield
    except InputError as error:
        if sheet is not None and not str(error).startswith(prefix := f"Sheet {quote(sheet)}: "):
            error.args = (f"{prefix}{error}",)
        raise


def _open(data: bytes, claim: ReadingClaim) -> CalamineWorkbook:
    if data.startswith(ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_size(unpacked, unpacked=True)
        claim.cover(size=unpacked)
    else:  # Every sheet of an xls file is laid out as it opens.
        sizes = (struct.unpack("<4xI2xH", found) for found in _XLS_DIMENSIONS.findall(data))
        areas = (rows * columns for rows, columns in sizes if rows <= 2**16 and columns <= 256)
        claim.cover(area=sum(areas))
    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _xlsx_area(data: bytes) -> int:
    """Cells up to each sheet's farthest filled one. The library lays out even the empty ones."""
    area = 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            rows, letters = 0, {b"A"}
            with archive.open(name) as part:
                while "worksheets/" in name and (block := part.read(MEGABYTE)):
                    if cells := _FILLED_CELL.findall(block):
                        letters.update(cell[0] for cell in cells)
                        rows = max(rows, int(cells[-1][1]))
            last = max(letters, key=lambda column: (len(column), column))
            area += rows * reduce(lambda number, letter: 26 * number + letter - 64, last, 0)
    return area


def _sheet_names(book: CalamineWorkbook, visible: bool = False) -> tuple[str, ...]:
    return tuple(
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
        and (not visible or sheet.visible == SheetVisibleEnum.Visible)
    )


def list_sheets(data: bytes, claim: ReadingClaim) -> tuple[str, ...]:
    with blame_file("workbook"):
        return _sheet_names(_open(data, claim))


def _top_words(sheet: CalamineSheet) -> list[list[str]]:
    """The first rows, with all but their text left blank."""
    rows = (row for row in _first_rows(sheet, 0) if any(row))
    return [[loose_key(c) if isinstance(c, str) else "" for c in row] for row in rows]


def _explains(glossary: list[list[str]], table: list[list[str]]) -> bool:
    """Whether a column of one sheet lists, once each, most of the names that head another."""
    columns = [Counter(cells) for cells in zip(*glossary, strict=True)][:_GLOSSARY_COLUMNS]
    headers = [set(row) - {""} for row in table[:_TOP_ROWS]]
    return any(
        sum(column[name] == 1 for name in names) > max(min(len(names), len(glossary)) / 2, 2)
        for names in headers
        for column in columns
    )


def _pick_sheet(book: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    """The wanted sheet. Or, glossaries aside, the first that can be trained on, or the biggest."""
    names = _sheet_names(book)
    if wanted is not None and wanted not in names:
        raise InputError(f"There is no sheet {quote(wanted)}. Choose from {quoted(names)}.")
    names = (wanted,) if wanted is not None else _sheet_names(book, visible=True) or names
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    tables = [sheet for sheet in sheets if sheet.width > 1]
    if len(tables) < 2:
        return max(tables or sheets, key=lambda sheet: sheet.height)
    words = {sheet.name: _top_words(sheet) for sheet in tables}

    def is_glossary(name: str) -> bool:
        others = (rows for other, rows in words.items() if other != name)
        return bool(_GLOSSARY_NAME.search(name)) or any(_explains(words[name], o) for o in others)

    tables = [sheet for sheet in tables if not is_glossary(sheet.name)] or tables
    biggest = max(tables, key=lambda sheet: sheet.height * sheet.width)
    return next((sheet for sheet in tables if sheet.height >= MIN_ROWS), biggest)


def _rows(sheet: CalamineSheet, skip: int) -> Iterator[list[Any]]:
    """Rows from the top of the sheet, but from its first used column."""
    return islice(sheet.iter_rows(preserve_errors=True), skip, None)


def _first_rows(sheet: CalamineSheet, skip: int) -> list[list[Any]]:
    with blame_file("workbook"):
        return list(islice(_rows(sheet, skip), min(SAMPLE_ROWS, 20 + 100_000 // sheet.width)))


def _text(cell: object, decimal: str = ".") -> str:
    if isinstance(cell, float):
        return cell_text(cell).replace(".", decimal)
    return cell.value if isinstance(cell, CellError) else str(cell)


def read_workbook(
    data: bytes, layout: Layout, claim: ReadingClaim, words: TrainingWords | None
) -> Grid:
    with blame_file("workbook"):
        book = _open(data, claim)
        if data.startswith(ZIP):
            claim.cover(area=_xlsx_area(data))
        sheet = _pick_sheet(book, layout.sheet)
    with naming_sheet(sheet.name):
        grid = _read_sheet(sheet, layout, claim, words)
    grid.sheets = _sheet_names(book)
    if len(grid.sheets) > 1:
        total = len(grid.sheets)
        grid.notes.insert(0, f"Read the sheet {quote(sheet.name)}, one of {total} in the workbook.")
    return grid


def _restore_numbers(grid: Grid, sheet: CalamineSheet, decimal: str) -> None:
    """Text such as 2.125 might be thousands. What the sheet stores as numbers is in no doubt."""
    lines, other = set(grid.lines.tolist()), set[int]()
    for line, row in enumerate(_rows(sheet, 0), 1):
        if line in lines:
            other.update(
                i for i, cell in enumerate(row) if type(cell) not in (int, float) and cell != ""
            )
    for place, cells in enumerate(grid.columns):
        if place not in other and matches(cells, r"[.,]\d{3}$").any():
            numbers = pc.replace_substring(
                pc.if_else(pc.equal(cells, ""), None, cells), decimal, "."
            )
            grid.columns[place] = numbers.cast("float64")


def _read_sheet(
    sheet: CalamineSheet, layout: Layout, claim: ReadingClaim, words: TrainingWords | None
) -> Grid:
    if not sheet.height:
        raise InputError("It is empty. Choose a sheet that holds a table.")
    check_shape(columns=sheet.width)
    claim.cover(rows=sheet.height, columns=sheet.width)
    skip = layout.skip_lines or 0
    first = _first_rows(sheet, skip)
    sample = [[_text(cell) for cell in row] for row in first]
    start = find_start(sample, replace(layout, separator=None), words)
    notes = describe_start(sample, range(skip + 1, skip + 1 + len(sample)), start)
    # Only numbers that are stored as text have a decimal mark. The others are given the same one.
    texts = [cell for row in first[start.body :] for cell in row if isinstance(cell, str)]
    found = find_decimal(texts, "\t")
    in_doubt = not layout.decimal and any(re.search(r"\d[.,]\d{3}", text) for text in texts)
    decimal = layout.decimal or found.mark
    with blame_file("workbook"):
        rows = _rows(sheet, skip + start.body)
        columns = text_columns(([_text(c, decimal) for c in row] for row in rows), start.width)
    layout = Layout(None, None, decimal, start.names is not None, skip + start.top, sheet.name)
    lines = skip + start.body + 1 + np.arange(len(columns[0]))
    grid = Grid(columns, start.names, lines, layout, notes, title=start.title)
    grid.label, grid.never_features = start.label, start.never_features
    grid.drop(grid.blank_rows(), "blank row")
    grid.drop_extras()
    if in_doubt:
        grid.decimal = found
        _restore_numbers(grid, sheet, decimal)
    return grid
