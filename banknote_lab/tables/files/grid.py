"""A table's cells, as the reader of each format delivers them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from banknote_lab.hosting.limits import MIN_ROWS
from banknote_lab.tables.cells import cell_text, matches
from banknote_lab.tables.decimal_marks import DecimalMark
from banknote_lab.tables.files.budget import check_shape
from banknote_lab.tables.files.first_rows import Row
from banknote_lab.tables.files.header import TableStart
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.phrases import count, on_lines

_BATCH_CELLS = 50_000
_REMARK = r"^\s*(?:[#%](?:\s|$)|//|```)|\pL:\s|\S+ \S+ \S+ \S+ \S"
_TOTAL = re.compile(
    r"\s*(?:(?:grand |sub)?total[es]?|sum|average|mean|summe|gesamt|somme|итого|合计|合計):?\s*",
    re.IGNORECASE,
)


def is_text(column: pa.ChunkedArray) -> bool:
    return bool(column.type == pa.string())


@dataclass
class Grid:
    columns: list[pa.ChunkedArray]
    """Text, unless the reader already knows better."""
    names: Row | None
    lines: NDArray[np.int64]
    layout: Layout
    notes: list[str] = field(default_factory=list)
    unsplit: Sequence[int] = ()
    """Lines that could not be split into columns, and are kept whole in the first."""
    sheets: tuple[str, ...] = ()
    title: Row | None = None
    decimal: DecimalMark | None = None
    """What was found of the decimal mark, unless the layout or the format states it."""
    label: str | None = None
    never_features: Sequence[str] = ()
    """Headers, in a format that says which column is the label, or which only describe a row."""

    def note(self, lines: ArrayLike, noun: str, sentence: str) -> None:
        """Note what became of some lines, if there are any. `{}` stands for their count."""
        if number := np.size(lines):
            self.notes.append(f"{sentence.format(count(number, noun))} ({on_lines(lines)}).")

    def drop(self, rows: NDArray[np.bool_], noun: str) -> None:
        if rows.any():
            self.note(self.lines[rows], noun, "Skipped {}")
            self.lines = self.lines[~rows]
            for index, column in enumerate(self.columns):
                self.columns[index] = column.filter(~rows)

    def rows_equal(self, texts: Iterable[str], first: int = 0) -> NDArray[np.bool_]:
        """The rows that hold these texts from column `first` on, padding aside."""
        same = np.ones(len(self.lines), bool)
        for column, text in zip(self.columns[first:], texts, strict=False):
            if is_text(column):
                same &= np.asarray(pc.equal(pc.utf8_trim_whitespace(column), text))
            else:
                same &= np.asarray(column.is_null()) & (text == "")
            if not same.any():
                break
        return same

    def blank_rows(self, first: int = 0) -> NDArray[np.bool_]:
        return self.rows_equal([""] * len(self.columns), first)

    def _comments(self) -> NDArray[np.bool_]:
        """Comments that look like rows, through the separators in them or a spreadsheet's."""
        first, found = self.columns[0], np.zeros(len(self.lines), bool)
        if is_text(first) and any(pc.any(pc.starts_with(first, sign)).as_py() for sign in "#%"):
            found = matches(first, r"^(?:#(?:\s|-?\d+[.,]\d)|%(?:\s+\D|\s*$))")
            found &= found.mean() < 0.5
        if is_text(first) and len(self.columns) > 2 and (lone := self.blank_rows(first=1)).any():
            found |= lone & matches(first, _REMARK)
        return found

    def drop_extras(self) -> None:
        """Drop what stands among the rows but is no data: comments, more headers and totals."""
        self.drop(self._comments(), "comment line")
        if self.names and any(map(str.isalpha, "".join(self.names))):
            self.drop(self.rows_equal(self.names), "repeated header")
        totals = np.zeros(len(self.lines), bool)
        for row in range(len(totals) - 1, 1, -1):
            cells = ((column, cell_text(column[row].as_py())) for column in self.columns)
            column, text = next(((c, text) for c, text in cells if text.strip()), (None, ""))
            # "Average" may as well be a category, which other rows would then have too.
            if not _TOTAL.fullmatch(text) or pc.index(column, text).as_py() < row:
                break
            totals[row] = len(totals) > MIN_ROWS or "total" in text.casefold()
        self.drop(totals, "totals row")


def text_columns(rows: Iterable[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    """Rows of one width as columns, without ever holding them all as Python objects."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    rows, total = iter(rows), 0
    while batch := list(islice(rows, max(_BATCH_CELLS // width, 100))):
        check_shape(rows=(total := total + len(batch)))
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def describe_start(sample: list[Row], lines: Sequence[int], start: TableStart) -> list[str]:
    """Notes on the rows above the data that are neither the header nor blank."""
    notes = []
    for rows, place in (
        (range(start.top), "above the table"),
        (range(start.top + 1, start.body), "of units or headings under the header"),
    ):
        if skipped := [lines[row] for row in rows if any(map(str.strip, sample[row]))]:
            notes.append(f"Skipped {count(len(skipped), 'line')} {place} ({on_lines(skipped)}).")
    return notes
