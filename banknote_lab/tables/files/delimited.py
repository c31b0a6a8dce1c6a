"""Text with separators: the layout is settled from the first lines, then Arrow parses it all."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_ROWS
from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.tables.columns.ambiguous_numbers import (
    check_points,
    column_types,
    split_number_notes,
)
from banknote_lab.tables.files.budget import TEXT_CELL_BYTES, Claims, check_shape, reserve_reading
from banknote_lab.tables.files.grid import (
    Grid,
    describe_start,
    is_text,
    settle_decimal,
    text_columns,
)
from banknote_lab.tables.files.header import SAMPLE_ROWS, Row, find_outline, is_comment
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.separators import find_separator, split_rows
from banknote_lab.tables.files.training_words import TrainingWords
from banknote_lab.tables.numerals import all_finite
from banknote_lab.tables.phrases import on_lines, quoted

_SAMPLE_BYTES = MEGABYTE // 2
_PIECE_BYTES = 250  # What Python needs to hold a short piece of text, and to join it to others.
_WRAPPED = r'(?m)^"(?=[^"\n]*[,;\t]|"")((?:[^"\n]|"")*+)";* *$'

Ragged = dict[int, str]
"""The text of each row that has an unusual number of cells, by its index among all rows."""


def _line_offset(data: bytes, lines: int) -> int:
    """Where the text goes on after this many lines."""
    stream = io.BytesIO(data)
    next(islice(stream, lines, lines), None)
    return stream.tell()


def _count_lines(data: bytes, start: int) -> int:
    """In blocks that fit the cache, NumPy is several times as fast as `bytes.count`."""
    text = np.frombuffer(data, np.uint8)[start:]
    blocks = np.array_split(text, len(text) // _SAMPLE_BYTES + 1)
    return sum(int(np.count_nonzero(block == 10)) for block in blocks) + (data[-1:] != b"\n")


def _first_lines(data: bytes, skip: int) -> list[str]:
    start = _line_offset(data, skip)
    text = data[start : start + _SAMPLE_BYTES].decode(errors="ignore")
    lines = list(islice(io.StringIO(text), SAMPLE_ROWS))
    return lines[:-1] if len(lines) > 1 and start + _SAMPLE_BYTES < len(data) else lines


def _is_wrapped(lines: list[str]) -> bool:
    """Whether a spreadsheet took each whole line for one cell, and saved it in quotes."""
    filled = [line for line in lines if line.strip()]
    wrapped = sum(re.match(_WRAPPED, line) is not None for line in filled)
    return 2 * wrapped > len(filled) and all(re.search("[,;\t]", line) for line in filled)


def _unwrap(data: bytes) -> bytes:
    with reserve_reading(3 * len(data) + data.count(b"\n") * _PIECE_BYTES):
        return re.sub(_WRAPPED.encode(), lambda line: line[1].replace(b'""', b'"'), data)


def _unpad(data: bytes, separator: str) -> bytes:
    """Drop the spaces after each separator, which Arrow would take as part of the next cell."""
    mark = separator.encode()
    with reserve_reading(3 * len(data) + data.count(b'"') * _PIECE_BYTES):
        pieces = data.split(b'"')
        text = b'"'.join(pieces[::2])  # All that lies outside quotes.
        if separator == " ":
            text = text.replace(b"\t", b" ")
        while mark + b" " in text:
            text = text.replace(mark + b" " * 8, mark).replace(mark + b" ", mark)
        if separator == " ":
            text = text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
        pieces[::2] = text.split(b'"')
        return b'"'.join(pieces)


def _parse(
    body: pa.Buffer,
    layout: Layout,
    types: list[pa.DataType],
    quotes: bool,
    on_ragged: Callable[[csv.InvalidRow], str] | None = None,
) -> list[pa.ChunkedArray] | None:
    """The columns, or None if the rows do not fit them."""
    named = {str(position): kind for position, kind in enumerate(types)}
    reading = csv.ReadOptions(
        column_names=list(named),
        use_threads=on_ragged is None,  # Only a single thread can tell which row is ragged.
        block_size=max(MEGABYTE, 4_000 * len(types)),
    )
    parsing = csv.ParseOptions(
        delimiter=layout.separator,
        quote_char=quotes and '"',
        newlines_in_values=quotes,
        ignore_empty_lines=False,
        invalid_row_handler=on_ragged,
    )
    converting = csv.ConvertOptions(
        column_types=named, null_values=[""], decimal_point=layout.decimal, check_utf8=False
    )
    try:
        return list(csv.read_csv(pa.BufferReader(body), reading, parsing, converting).columns)
    except pa.ArrowInvalid:
        return None


def _split(
    body: pa.Buffer, layout: Layout, types: list[pa.DataType], quotes: bool, claims: Claims
) -> tuple[list[pa.ChunkedArray], Ragged]:
    """Most files are as regular as their first lines, which makes them much quicker to read."""
    columns = _parse(body, layout, types, quotes)
    if columns and all(is_text(column) or all_finite(column) for column in columns):
        return columns, {}
    del columns
    ragged: Ragged = {}
    refusals: list[InputError] = []

    def set_aside(row: csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        try:
            if len(ragged) % 1_000 == 0:
                claims.add(1_000 * (2 * _PIECE_BYTES + 3 * len(row.text) + 80 * len(types)))
        except InputError as refusal:  # Arrow would swallow it.
            refusals.append(refusal)
        return "error" if refusals else "skip"

    if columns := _parse(body, layout, [pa.string()] * len(types), quotes, set_aside):
        return columns, ragged
    if refusals:
        raise refusals[0]
    raise InputError(
        "The file has a line that does not end, or a quotation mark that is never closed. "
        "Check that it is a table, with one row on each line."
    )


def _line_spans(columns: list[pa.ChunkedArray], ragged: Ragged) -> NDArray[np.int64]:
    """How many lines each row takes up, given that quoted cells may hold line breaks."""
    breaks = np.zeros(len(columns[0]), np.int64)
    for column in filter(is_text, columns):
        breaks += pc.count_substring(column, "\n").to_numpy()
    places = np.fromiter(ragged, np.int64) - np.arange(len(ragged))
    return 1 + np.insert(breaks, places, [text.count("\n") for text in ragged.values()])


def mend_ragged(grid: Grid, ragged: dict[int, str], separator: str, cut_line: int | None) -> None:
    """Put ragged rows, given by line, back among the others without shifting any value."""
    width = len(grid.columns)
    rows: dict[int, Row] = {}
    comments, short, unsplit = [], [], []
    for line, text in ragged.items():
        row = next(split_rows([text], separator), ([text], 0))[0]
        filled, lone = any(map(str.strip, row)), len(row) == 1
        if filled and (is_comment(row) or (lone and not re.match(r"[-+.\d]", row[0]))):
            comments.append(line)
            continue
        lacking = filled and len(row) < width
        # Between spaces a gap leaves no trace, and the last value of a cut line may be cut too.
        if any(map(str.strip, row[width:])) or (
            lacking and (lone or separator == " " or line == cut_line)
        ):
            unsplit.append(line)
            row = [text]
        elif lacking:
            short.append(line)
        rows[line] = (row + [""] * width)[:width]
    if len(unsplit) > max(2, (len(grid.lines) + len(rows)) // 10):
        raise InputError(
            f"Many rows do not have the {width} values of the others ({on_lines(unsplit)}). "
            "Check the separator, and put quotes around values that contain it."
        )
    grid.note(comments, "line", "Skipped {} of other text")
    grid.note(short, "row", f"Found {{}} with fewer than {width} values, and left the last empty")
    grid.note(unsplit, "row", f"Could not split {{}} into {width} values, and used none of them")
    if cut_line in unsplit:
        grid.notes.append("The file ends in the middle of a row, so it may have been cut short.")
    if rows:
        lines = np.append(grid.lines, list(rows))
        order = np.argsort(lines, kind="stable")
        grid.lines, grid.unsplit = lines[order], unsplit
        for index, extra in enumerate(text_columns(rows.values(), width)):
            grid.columns[index] = pa.chunked_array(grid.columns[index].chunks + extra.chunks).take(
                order
            )


def _drop_blank_rows(grid: Grid, data: bytes, separator: str) -> None:
    """Drop empty lines, and a spreadsheet's leftovers at the end. Other `,,,` are rows of gaps."""
    blank = grid.blank_rows()
    if not blank.any():
        return
    mark, numbered = separator.encode(), enumerate(io.BytesIO(data), 1)
    starts = (mark, b" ", b'"')
    marked = [number for number, line in numbered if line.startswith(starts) and mark in line]
    gaps = blank & np.isin(grid.lines, marked) & (separator != " ")
    at_end = np.logical_and.accumulate(blank[::-1])[::-1]
    if (gaps & at_end).sum() > 1:
        gaps &= ~at_end
    grid.drop(blank & ~gaps, "blank line")


def _read_body(
    grid: Grid, data: bytes, skip: int, types: list[pa.DataType], claims: Claims
) -> None:
    separator, width = grid.layout.separator or ",", len(types)
    start = _line_offset(data, skip)
    total = _count_lines(data, start)
    quotes = data.find(b'"', start) >= 0
    if total > MAX_ROWS + SAMPLE_ROWS and not quotes:
        check_shape(rows=total - 2 * data.count(b"\n\n"))
    all_columns = max(width, len(grid.names or ()))
    claims.add(len(data) * 3 // 2 + total * (all_columns * TEXT_CELL_BYTES + 32))
    if start == len(data):
        return
    columns, ragged = _split(pa.py_buffer(data)[start:], grid.layout, types, quotes, claims)
    lines = skip + 1 + np.arange(len(columns[0]) + len(ragged))
    if len(lines) < total:
        spans = _line_spans(columns, ragged)
        lines = skip + 1 + np.cumsum(spans) - spans
        if data.count(b'"', start) % 2:
            raise InputError(
                f"A quotation mark on {on_lines(lines[spans.argmax()])} is never closed. "
                "Close or remove it, or check whether the file was cut short."
            )
        grid.note(lines[spans > 1], "row", "Found {} with line breaks inside quotes")
    grid.lines = np.delete(lines, list(ragged)) if ragged else lines
    empty = pa.chunked_array([pa.repeat("", len(grid.lines) if all_columns > width else 0)])
    grid.columns = columns + [empty] * (all_columns - width)
    del columns
    if ragged:
        claims.add(len(data) // width + 32 * total)
        cut_line = None if data.endswith(b"\n") else int(lines[-1])
        mend_ragged(
            grid, {int(lines[row]): text for row, text in ragged.items()}, separator, cut_line
        )
    _drop_blank_rows(grid, data, separator)
    grid.drop_extras()


def read_delimited(
    data: bytes, layout: Layout, claims: Claims, words: TrainingWords | None
) -> Grid:
    """`data` is UTF-8 whose lines end in a line feed."""
    skip, notes = layout.skip_lines or 0, []
    first = _first_lines(data, skip)
    if _is_wrapped(first):
        claims.add(len(data))
        data = _unwrap(data)
        first = _first_lines(data, skip)
        notes.append("Each line was wrapped in quotes as a whole, and was split inside them.")
    separator = layout.separator or find_separator(first)
    layout = replace(layout, separator=separator)
    split = list(split_rows(first, separator))
    sample = [row for row, _ in split]
    above = [skip, *(skip + end for _, end in split)]  # How many lines lie above each row.
    pinned, open_mark = layout.skip_lines is not None, layout.decimal is None
    outline = find_outline(sample, layout.header, pinned, separator == " ", words)
    notes += describe_start(sample, [lines + 1 for lines in above], outline)
    decimal = settle_decimal(sample[outline.body :], layout, notes)
    layout = replace(
        layout,
        decimal=decimal,
        header=outline.names is not None,
        skip_lines=above[outline.top],
    )
    text = "".join(first[above[outline.body] - skip :])
    padded = 2 * text.count(separator + " ") > text.count(separator) or f'{separator} "' in text
    if separator == " " or padded:
        claims.add(len(data))
        # Blank lines stand in for the titles, whose quotes need not pair up.
        data = b"\n" * above[outline.body] + data[_line_offset(data, above[outline.body]) :]
        data = _unpad(data, separator)
    if unused := [name for name in (outline.names or [])[outline.width :] if name]:
        notes.append(f"Most rows end early, and so have no value under {quoted(unused)}.")
    grid = Grid([], outline.names, np.arange(0), layout, notes, title=outline.title)
    if separator == "," and outline.names is None:
        notes += split_number_notes(sample[outline.body :])
    types = column_types(sample[outline.body :], outline.width, layout)
    _read_body(grid, data, above[outline.body], types, claims)
    if open_mark and b"." in data:
        check_points(grid)
    return grid


_mend = mend_ragged
