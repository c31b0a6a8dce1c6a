"""Text with separators: the layout is settled from the first lines, then Arrow parses it all."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_ROWS
from banknote_lab.hosting.memory import MEGABYTE
from banknote_lab.tables.files.budget import ReadingClaim, check_shape
from banknote_lab.tables.files.first_rows import SAMPLE_ROWS, Row, is_comment
from banknote_lab.tables.files.grid import Grid, describe_start, is_text, text_columns
from banknote_lab.tables.files.header import find_start
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.files.lines import (
    count_lines,
    first_lines,
    is_padded,
    is_wrapped,
    line_offset,
    unpad,
    unwrap,
)
from banknote_lab.tables.files.separators import find_separator, split_rows
from banknote_lab.tables.files.training_words import TrainingWords
from banknote_lab.tables.numerals import all_finite, are_fractions, find_decimal
from banknote_lab.tables.phrases import on_lines, quote, quoted

_JUDGED_CELLS = 5_000

Ragged = dict[int, str]
"""The text of each row that has an unusual number of cells, by its index among all rows."""


def _column_types(rows: list[Row], width: int, decimal: str) -> list[pa.DataType]:
    """Columns of fractions can go straight to floats. Whole numbers may turn out to be codes."""
    regular = [row for row in rows if len(row) == width]
    columns = ([row[position] for row in regular] for position in range(width))
    return [pa.float64() if are_fractions(texts, decimal) else pa.string() for texts in columns]


def _split_number_notes(rows: list[Row]) -> list[str]:
    """With no header to count against, only `-0,4` or `3,05` show that commas split numbers."""
    if any("." in cell for row in rows for cell in row):
        return []
    signs = {
        place: f"{whole},{part}"
        for row in rows
        for place, (whole, part) in enumerate(pairwise(row))
        if re.fullmatch(r"-0,\d+|-?(?:0|[1-9]\d*),0\d+", f"{whole},{part}")
    }
    # One column with leading zeros is more likely a code.
    if len(signs) < 2 and not any(text.startswith("-0,") for text in signs.values()):
        return []
    return [
        f"{quote(signs[min(signs)])} was read as two values, but may be one number with a decimal "
        "comma. If so, the columns are wrong: save the file with semicolons between the values."
    ]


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
    body: pa.Buffer, layout: Layout, types: list[pa.DataType], quotes: bool, claim: ReadingClaim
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
                claim.cover(pieces=len(ragged) * len(types))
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
    grid: Grid, data: bytes, skip: int, types: list[pa.DataType], claim: ReadingClaim
) -> None:
    separator, width = grid.layout.separator or ",", len(types)
    start = line_offset(data, skip)
    total = count_lines(data, start)
    quotes = data.find(b'"', start) >= 0
    if total > MAX_ROWS + SAMPLE_ROWS and not quotes:
        check_shape(rows=total - 2 * data.count(b"\n\n"))
    all_columns = max(width, len(grid.names or ()))
    claim.cover(rows=total, columns=all_columns)
    if start == len(data):
        return
    columns, ragged = _split(pa.py_buffer(data)[start:], grid.layout, types, quotes, claim)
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
        cut_line = None if data.endswith(b"\n") else int(lines[-1])
        mend_ragged(
            grid, {int(lines[row]): text for row, text in ragged.items()}, separator, cut_line
        )
    _drop_blank_rows(grid, data, separator)
    grid.drop_extras()


def _read_start(
    first: list[str], layout: Layout, words: TrainingWords | None
) -> tuple[Grid, int, list[pa.DataType]]:
    """A grid with no rows yet, how many lines lie above its rows, and its columns' types."""
    skip, separator = layout.skip_lines or 0, layout.separator or find_separator(first)
    layout = replace(layout, separator=separator)
    split = list(split_rows(first, separator))
    sample = [row for row, _ in split]
    above = [skip, *(skip + end for _, end in split)]  # How many lines lie above each row.
    start = find_start(sample, layout, words)
    rows = sample[start.body :]
    judged = rows[: 5 + _JUDGED_CELLS // start.width]

    notes = describe_start(sample, [lines + 1 for lines in above], start)
    if unused := [name for name in (start.names or [])[start.width :] if name]:
        notes.append(f"Most rows end early, and so have no value under {quoted(unused)}.")
    if separator == "," and start.names is None:
        notes += _split_number_notes(judged)
    found = find_decimal(chain.from_iterable(rows), separator)
    mark = layout.decimal or found.mark
    settled = replace(
        layout, decimal=mark, header=start.names is not None, skip_lines=above[start.top]
    )
    grid = Grid([], start.names, np.arange(0), settled, notes, title=start.title)
    grid.label, grid.never_features = start.label, start.never_features
    grid.decimal = None if layout.decimal else found
    # Rows for a model stay text, so that they can be given back as they were written.
    return grid, above[start.body], _column_types([] if words else judged, start.width, mark)


def read_delimited(
    data: bytes, layout: Layout, claim: ReadingClaim, words: TrainingWords | None
) -> Grid:
    """`data` is UTF-8 whose lines end in a line feed."""
    skip = layout.skip_lines or 0
    first = first_lines(data, skip)
    if wrapped := is_wrapped(first):
        data = unwrap(data, claim)
        first = first_lines(data, skip)
    grid, above, types = _read_start(first, layout, words)
    if wrapped:
        grid.notes.insert(
            0, "Each line was wrapped in quotes as a whole, and was split inside them."
        )
    separator = grid.layout.separator or ","
    if is_padded("".join(first[above - skip :]), separator):
        data = unpad(data, above, separator, claim)
    _read_body(grid, data, above, types, claim)
    return grid
