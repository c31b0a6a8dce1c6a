"""Points and commas in numbers that may not mean what they were taken for."""

import re
from itertools import compress, pairwise

import pyarrow as pa
import pyarrow.compute as pc

from banknote_lab.errors import InputError
from banknote_lab.tables.cells import matches
from banknote_lab.tables.files.grid import Grid, is_text
from banknote_lab.tables.files.header import Row
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.numerals import are_fractions
from banknote_lab.tables.phrases import on_lines, quote

_DOTTED = r"^[^\pL\d.]*[\d,]*\.\d+(?:[eE][+-]?\d+)?[^\pL\d.]*$"
_THOUSANDS = r"^[^\w.,]*[1-9]\d{0,2}\.\d{3}[^\w.,%]*$"
_SMALL = r"^[^\w.,]*[1-9]\d{0,2}[^\w.,%]*$"
_POINT_SEPARATORS = (",", " ")  # Seldom written where a point marks thousands.


def _may_be_thousands(texts: list[str], layout: Layout) -> bool:
    return (
        layout.decimal == "."
        and all(re.match(_THOUSANDS, text) for text in texts if "." in text)
        and (layout.separator not in _POINT_SEPARATORS or any(re.match(_SMALL, t) for t in texts))
    )


def column_types(sample: list[Row], width: int, layout: Layout) -> list[pa.DataType]:
    """Columns of fractions can go straight to floats. Whole numbers may turn out to be codes."""
    rows = [row for row in sample[: 5 + 5_000 // width] if len(row) == width]
    columns = [[row[position] for row in rows] for position in range(width)]
    fractions = [are_fractions(texts, layout.decimal or ".") for texts in columns]
    # If none shows what the point means, `check_points` needs to see them as text.
    if all(_may_be_thousands(texts, layout) for texts in compress(columns, fractions)):
        return [pa.string()] * width
    return [pa.float64() if fraction else pa.string() for fraction in fractions]


def check_points(grid: Grid) -> None:
    """Refuse or note the likes of `3.500`, if no number in the file shows what its point means."""
    if grid.layout.decimal != "." or not all(map(is_text, grid.columns)):
        return
    separator, doubts = grid.layout.separator, []
    for column in grid.columns:
        dotted = column.filter(pc.match_substring(column, "."))
        numbers = dotted.filter(matches(dotted, _DOTTED))
        if not matches(numbers, _THOUSANDS).all():
            return
        if len(numbers):
            # A program that pads 3.5 to 3.500 would not write a bare 950 beside it.
            padded = numbers.filter(matches(numbers, r"\.\d\d0"))
            odd = len(padded) > 0 and bool(matches(column, _SMALL).any())
            cell = (padded if odd else numbers)[0]
            doubts.append((odd, cell.as_py(), grid.lines[pc.index(column, cell).as_py()]))
    if not doubts:
        return
    odd, text, line = max(doubts, key=lambda doubt: doubt[0])
    doubt = f"The point in {quote(text)} on {on_lines(line)} could mark thousands or decimals"
    if odd or separator == ";":
        raise InputError(
            f'{doubt}. Choose the decimal mark: a comma (decimal=",") if it marks thousands, '
            'or else a point (decimal=".").'
        )
    if separator not in _POINT_SEPARATORS:
        grid.notes.append(
            f"{doubt}, and was read as marking decimals. "
            "If that is wrong, choose a comma as the decimal mark."
        )


def split_number_notes(rows: list[Row]) -> list[str]:
    """With no header to count against, only `-0,4` or `3,05` show that commas split numbers."""
    rows = rows[: 5 + 5_000 // max(map(len, rows), default=1)]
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
