"""A file's first rows, and whether one of them looks like names or like data beside the rest."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from banknote_lab.hosting.limits import MIN_ROWS
from banknote_lab.tables.cells import DATE, LABEL_NAMES, NUMBER_GAPS
from banknote_lab.tables.files.budget import check_shape
from banknote_lab.tables.numerals import is_number, parse_numbers

Row = list[str]

SAMPLE_ROWS = 1_000
_JUDGED_CELLS = 1_000
_COMMENT = re.compile(r"\s*(?:[#%](?![\w/]+[!?]?$)|//|```)")  # But not #id, #N/A or %fat.


def is_comment(row: Row) -> bool:
    return bool(row) and _COMMENT.match(row[0]) is not None


def usual_width(rows: list[Row]) -> int:
    """The width that holds the most cells, so that a few titles cannot outvote a short table."""
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (width * (widths[width] - 0.5), width), default=0)


def _is_value(cell: str) -> bool:
    return is_number(cell) or DATE.fullmatch(cell) is not None or cell in ("inf", "-inf")


def filled_cells(row: Row) -> list[str]:
    return [cell for cell in row if cell]


class FirstRows:
    """The rows in lower case, and what each of their columns holds."""

    def __init__(self, rows: list[Row], spaced: bool) -> None:
        self.spaced = spaced
        """Whether spaces separate the values."""
        self.rows = [[cell.strip().casefold() for cell in row] for row in rows]
        self.filled = [index for index, row in enumerate(self.rows) if any(row)]
        filled = [self.rows[index] for index in self.filled]
        plain = [row for row in filled if not is_comment(row)] or filled
        self.width = usual_width(plain[1:] or plain)
        check_shape(columns=self.width)
        # Repeats count once, or a repeated header would look like data.
        regular = list(dict.fromkeys(tuple(row) for row in plain if len(row) == self.width))
        self.height = len(regular)
        self.counts = [Counter(cells) for cells in zip(*regular, strict=True)]
        lower = regular[len(regular) // 2 :][-max(_JUDGED_CELLS // (self.width or 1), 5) :]
        columns = list(zip(*lower, strict=True))
        self.values = [[cell for cell in cells if cell not in NUMBER_GAPS] for cells in columns]
        """Each column's values in the lower half, which is surely data."""
        self.numeric = [2 * sum(map(_is_value, cells)) >= len(cells) > 0 for cells in self.values]
        self.used_columns = sum(map(any, columns))

    def votes(self, row: Row) -> tuple[float, float]:
        """How many cells speak for names, and how many for data."""
        names = data = 0.0
        for cell, numeric, counts in zip(row, self.numeric, self.counts, strict=False):
            if cell in NUMBER_GAPS:
                continue
            if _is_value(cell) or (not numeric and counts[cell] > 1):
                data += 1
            elif numeric:
                names += 1
            elif 2 * len(counts) <= self.height:
                names += 0.5
        return names, data

    def is_full(self, row: Row) -> bool:
        return 2 * len(filled_cells(row)) > self.used_columns

    def is_data(self, row: Row) -> bool:
        names, data = self.votes(row)
        return data > names or (data == names and len(filled_cells(row)) >= self.used_columns)

    def is_names(self, row: Row) -> bool:
        names, data = self.votes(row)
        words = [cell not in NUMBER_GAPS and not _is_value(cell) for cell in row]
        if not any(self.numeric):
            return names > data or (data == 0 and not NUMBER_GAPS.issuperset(row))
        word_over_numbers = any(map(all, zip(words, self.numeric, strict=False)))
        return (word_over_numbers and names > data) or self._has_numbered_names(row)

    def _has_numbered_names(self, row: Row) -> bool:
        """Headers such as `,0,1,2,label`, `0,1,2,3`, `name,2023,2024` or `400,410,420,430,y`."""
        placed = zip(row, self.counts, strict=False)
        once = [(c, counts) for c, counts in placed if counts[c] == 1 and c not in NUMBER_GAPS]
        if self.height > 2 and (row[0] == "id" or dict(once).keys() & LABEL_NAMES - {"y"}):
            return True
        numbers = list(filter(_is_value, row))
        sizes = np.nan_to_num(parse_numbers(numbers)).tolist() if len(numbers) > 1 else []
        if not sizes or sizes != sorted(set(sizes)):
            return False
        # Cells that stand over a column of classes, but are none of them.
        no_class = {cell for cell, counts in once if len(counts) <= min(3, self.height / 4)}
        if all(map(str.isdecimal, numbers)) and sizes[-1] - sizes[0] == len(sizes) - 1:
            return self._counts_columns(row, numbers, bool(no_class))
        return len(sizes) > 3 and bool(no_class - set(numbers))

    def _counts_columns(self, row: Row, numbers: Row, over_classes: bool) -> bool:
        """Whether numbers that go up by one are names. People do type 1,2,3,4 to try a model."""
        years, several = 1900 <= int(numbers[0]) <= 2100, len(numbers) > 2
        if self.votes(row)[0] or (years and several and self.height > 1):
            return True
        enough_rows = self.height >= (2 if years or int(numbers[0]) == 0 else MIN_ROWS / 2)
        over_fractions = any(
            cell in numbers and not any(map(str.isdigit, values))
            for cell, values in zip(row, self.values, strict=False)
        )
        return (years or several) and enough_rows and (over_classes or over_fractions)

    def has_row_names(self) -> bool:
        """Whether the first column explains a header that is one name short."""
        first, *rest = self.values
        if not self.values[-1] or not len(self.counts[0]) == self.height > 2:
            return False
        if self.numeric[0] and not all(map(str.isdecimal, first)):
            return False
        if self.spaced or list(self.counts[0]) == [str(row + 1) for row in range(self.height)]:
            return True
        # A number that its comma split, such as 3,500, would explain it too.
        return not any(
            all(cell.lstrip("-").isdecimal() for cell in left + right)
            and (self.height < MIN_ROWS or {*map(len, right)} == {3})
            for left, right in pairwise(rest)
        )

    def as_names(self, row: Row) -> Row:
        """Without NumPy's comment sign, and with a place for the row names that R leaves out."""
        if row[0] in ("#", "%") and len(row) == self.width + 1:
            return row[1:]
        if len(row) == self.width - 1 and self.has_row_names():
            return ["", *row]
        return [re.sub(r"^[#%] +(?!of )", "", row[0]), *row[1:]] if len(row) > 1 else row
