"""Where a table starts and whether it has a header, judged from the first rows of text or sheet."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MIN_ROWS
from banknote_lab.tables.cells import DATE, LABEL_NAMES, NUMBER_GAPS
from banknote_lab.tables.files.budget import check_shape
from banknote_lab.tables.files.training_words import Known
from banknote_lab.tables.numerals import is_number, parse_number
from banknote_lab.tables.phrases import quote

Row = list[str]

SAMPLE_ROWS = 1_000
_JUDGED_CELLS = 1_000
_TOP_ROWS = 30
_COMMENT = re.compile(r"\s*(?:#(?![\w/]+[!?]?$)|%(?: |$)|//|```)")
_UNIT = re.compile(r"[(\[].*[)\]]|[kcmµn]?[mgs]|%|°[cf]?|units?|-+")


@dataclass(frozen=True)
class Outline:
    top: int
    """The index of the header, or of the first row if there is none."""
    body: int
    """The index of the first row of data."""
    names: Row | None
    width: int
    """How many cells most rows have."""
    title: Row | None = None
    """The last line that was skipped above a table without a header."""


def is_comment(row: Row) -> bool:
    return bool(row) and _COMMENT.match(row[0]) is not None


def usual_width(rows: list[Row]) -> int:
    """The width that holds the most cells, so that a few titles cannot outvote a short table."""
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (width * (widths[width] - 0.5), width), default=0)


def _is_value(cell: str) -> bool:
    return is_number(cell) or DATE.fullmatch(cell) is not None or cell in ("inf", "-inf")


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


class _Columns:
    """What each column of the sample holds, against which a row looks like names or like data."""

    def __init__(self, rows: list[Row], width: int, spaced: bool) -> None:
        self.spaced = spaced
        # Repeats count once, or a repeated header would look like data.
        regular = list(dict.fromkeys(tuple(row) for row in rows if len(row) == width and any(row)))
        lower = regular[len(regular) // 2 :][-max(_JUDGED_CELLS // width, 5) :]
        self.rows = len(regular)
        self.seen = [Counter(cells) for cells in zip(*regular, strict=True)]
        self.lower = [
            [c for c in cells if c not in NUMBER_GAPS] for cells in zip(*lower, strict=True)
        ]
        self.numeric = [2 * sum(map(_is_value, cells)) >= len(cells) > 0 for cells in self.lower]
        self.used = sum(map(any, zip(*lower, strict=True)))

    def votes(self, row: Row) -> tuple[float, float]:
        """How many cells speak for names, and how many for data."""
        names = data = 0.0
        for cell, numeric, seen in zip(row, self.numeric, self.seen, strict=False):
            if cell in NUMBER_GAPS:
                continue
            if _is_value(cell) or (not numeric and seen[cell] > 1):
                data += 1
            elif numeric:
                names += 1
            elif 2 * len(seen) <= self.rows:
                names += 0.5
        return names, data

    def has_row_names(self) -> bool:
        """Whether the first column explains a header that is one name short."""
        first, rest = self.lower[0], self.lower[1:]
        if not self.lower[-1] or not len(self.seen[0]) == self.rows > 2:
            return False
        if self.numeric[0] and not all(map(str.isdecimal, first)):
            return False
        if self.spaced or list(self.seen[0]) == [str(row + 1) for row in range(self.rows)]:
            return True
        # A number that its comma split, such as 3,500, would explain it too.
        return not any(
            all(cell.lstrip("-").isdecimal() for cell in left + right)
            and (self.rows < MIN_ROWS or {*map(len, right)} == {3})
            for left, right in pairwise(rest)
        )

    def is_full(self, row: Row) -> bool:
        return 2 * len(_filled(row)) > self.used

    def has_numbered_names(self, row: Row) -> bool:
        """Headers such as `,0,1,2,label`, `0,1,2,3`, `name,2023,2024` or `400,410,420,430,y`."""
        placed = list(zip(row, self.seen, self.lower, strict=False))
        once = {cell for cell, seen, _ in placed if seen[cell] == 1} - NUMBER_GAPS
        if self.rows > 2 and (row[0] == "id" or once & LABEL_NAMES - {"y"}):
            return True
        numbers = [cell for cell in row if _is_value(cell)]
        sizes = [parse_number(cell) or 0 for cell in numbers]
        if len(sizes) < 2 or sizes != sorted(set(sizes)):
            return False
        few = min(3, self.rows / 4)
        no_class = {cell for cell, seen, _ in placed if cell in once and len(seen) <= few}
        if not all(map(str.isdecimal, numbers)) or sizes[-1] - sizes[0] != len(sizes) - 1:
            return len(sizes) > 3 and bool(no_class - set(numbers))
        years = 1900 <= sizes[0] <= 2100
        if self.votes(row)[0] or (years and len(sizes) > 2 and self.rows > 1):
            return True
        # Otherwise one must be out of place in its column. People do type 1,2,3,4 to try a model.
        enough = self.rows >= (2 if years or sizes[0] == 0 else MIN_ROWS / 2)
        odd = no_class or any(
            c in numbers and not any(map(str.isdigit, low)) for c, _, low in placed
        )
        return (years or len(sizes) > 2) and enough and bool(odd)

    def is_names(self, row: Row) -> bool:
        names, data = self.votes(row)
        if any(self.numeric):
            words = (c not in NUMBER_GAPS and not _is_value(c) for c in row)
            misfit = any(
                word and numeric for word, numeric in zip(words, self.numeric, strict=False)
            )
            return (misfit and names > data) or self.has_numbered_names(row)
        return names > data or (data == 0 and any(cell not in NUMBER_GAPS for cell in row))

    def is_data(self, row: Row) -> bool:
        names, data = self.votes(row)
        return data > names or (data == names and len(_filled(row)) >= self.used)


def _is_units(row: Row) -> bool:
    return 2 * sum(_UNIT.fullmatch(cell) is not None for cell in _filled(row)) > len(_filled(row))


def _aligned(row: Row, columns: _Columns, width: int) -> Row:
    """A header without NumPy's comment sign, and with a place for the row names that R omits."""
    if row[0] in ("#", "%") and len(row) == width + 1:
        return row[1:]
    if len(row) == width - 1 and columns.has_row_names():
        return ["", *row]
    return [re.sub(r"^[#%] +(?!of )", "", row[0]), *row[1:]] if len(row) > 1 else row


def _find_header(rows: list[Row], columns: _Columns, width: int, spaced: bool) -> int | None:
    """The best row of names above the data: not a title, a row of groups or one of units."""
    ranks, block = {}, 0
    for index, cells in enumerate(rows):
        if not any(cells):
            block += 1
            continue
        row = _aligned(cells, columns, width)
        fits = len(row) == width or (not spaced and not is_comment(cells) and len(row) > 1)
        if spaced and row[0] in ("#", "%"):
            continue
        if not fits or not (columns.is_full(row) or len(row) < width):
            continue
        names, data = columns.votes(row)
        if columns.is_names(row):
            ranks[index] = (
                len(row) >= width,
                names > data,
                not _is_units(row),
                min(len(set(_filled(row))), width),
                not is_comment(cells),
                # The lower of two equals, unless it may be a bad row in a short file.
                index if columns.rows >= MIN_ROWS else block,
            )
            if not any(columns.numeric) and len(row) >= width and not is_comment(cells):
                break  # Among words, any later row could pass for names.
        elif len(row) == width and data > names:
            break
    return max(ranks, key=ranks.__getitem__, default=None)


def _known_header(rows: list[Row], known: Known, width: int) -> int | None:
    """The row with the most of a model's names. A title may mention some of them too."""
    ranks = {
        index: (not is_comment(row), known.count_names(row), len(row) >= width)
        for index, row in enumerate(rows)
        if known.is_header(row) and (len(row) == width or not is_comment(row))
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def find_outline(
    sample: list[Row], header: bool | None, pinned: bool, spaced: bool, known: Known | None
) -> Outline:
    """`pinned` says that the table starts with the sample, and `spaced` that spaces split it."""
    rows = [[cell.strip().casefold() for cell in row] for row in sample]
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError("The file has no values to read. Check the sheet and the lines to skip.")
    plain = [rows[index] for index in filled if not is_comment(rows[index])]
    plain = plain or [rows[index] for index in filled]
    width = usual_width(plain[1:] or plain)
    check_shape(columns=width)
    columns = _Columns(plain, width, spaced)

    start = rows[: filled[0] + 1] if pinned else rows
    top = _find_header(start, columns, width, spaced)
    sure = None
    if known and header is not False:
        # Below the likely header, a model's names could only be a repeat of it.
        above = start[: _TOP_ROWS if top is None else top + 1]
        sure = _known_header(above, known, width)
        top = top if sure is None else sure
    checked = header is None or sure is not None
    if checked and top is not None and any(columns.lower[len(rows[top]) :]):
        named = len(_aligned(rows[top], columns, width))
        like_title = top + 1 not in filled or (named < 3 and not LABEL_NAMES & set(rows[top]))
        if named < width and like_title and sure is None:
            top = None  # A title with a separator in it.
        elif named < width:
            raise InputError(
                f"The header that starts with {quote(sample[top][0])} has {named} names, but the "
                f"rows have {width} values. Name every column, and if numbers have commas in them, "
                "separate the values with semicolons."
            )
    has_header = top is not None if header is None else header
    if top is None:
        starts = (
            index
            for index in filled
            if len(rows[index]) == width
            and not is_comment(rows[index])
            and columns.is_data(rows[index])
        )
        top = filled[0] if pinned else next(starts, filled[0])
    if known and sure is None and not header:
        for index, row in enumerate(rows[: top + 1]):
            if len(row) == width and columns.is_full(row) and known.is_data(row):
                top, has_header = index, False
                break
    if not has_header:
        titles = [sample[index] for index in filled if index < top and not is_comment(rows[index])]
        return Outline(top, top, None, width, titles[-1] if titles else None)

    body = top + 1
    while any(columns.numeric) and body < len(rows) and any(row := rows[body]):
        heading = _is_units(row) or (columns.rows >= MIN_ROWS and columns.is_names(row))
        if not heading or columns.votes(row)[1]:
            break
        body += 1
    names = _aligned([cell.strip() for cell in sample[top]], columns, width)
    return Outline(top, body, names + [""] * (width - len(names)), width)
