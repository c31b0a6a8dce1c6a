"""Finding what separates the values on a line."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from banknote_lab.tables.files.first_rows import Row, is_comment, usual_width
from banknote_lab.tables.files.layout import SEPARATORS
from banknote_lab.tables.numerals import is_number

_JUDGED_CELLS = 2_000
# What a wrong separator leaves in a cell: another one, though not the comma of prose.
_UNSPLIT = re.compile(r"[;\t|]|,(?! [^\W\d])|^[-+.\d]+ +[-+.\d]+(?: |$)")


def split_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[Row, int]]:
    """Each row, with the number of lines that were read to reach its end."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):  # An endless quotation. Parsing the whole file reports it.
        for row in reader:
            yield row, reader.line_num


def _fit(lines: list[str], separator: str) -> float:
    """High if the separator gives rows of one width, with clean cells and many numbers."""
    rows = [row for row, _ in split_rows(lines, separator) if any(row)]
    rows = [row for row in rows if not is_comment(row)] or rows
    width = usual_width(rows)
    if width < 2:
        return -1
    regular = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in regular[-(_JUDGED_CELLS // width + 1) :] for cell in row]
    merit = sum(
        len(cell)
        * (0.25 if is_number(cell) else -bool(_UNSPLIT.search(cell.replace(separator, ""))))
        for cell in cells
    )
    return len(regular) / len(rows) + merit / max(sum(map(len, cells)), 1)


def _is_even(lines: list[str], separator: str) -> bool:
    return len({len(row) for row, _ in split_rows(lines, separator) if any(row)}) == 1


def find_separator(lines: list[str]) -> str:
    text = "".join(lines)
    present = (s for s in SEPARATORS if s in text or (s == " " and "\t" in text))
    fits = {separator: _fit(lines, separator) for separator in present}
    # Spaces stand in for tabs too, and would win by cutting `12 kg` into a number and a word.
    tabs = fits.get("\t", -1)
    if tabs >= 0.98 or (tabs > -1 and _is_even(lines, "\t") and not _is_even(lines, " ")):
        del fits[" "]
    best = max(fits.values(), default=-1)
    return "," if best == -1 else next(s for s, fit in fits.items() if fit >= best - 0.02)


def split_line(text: str) -> list[str]:
    """The values on one pasted line, such as `3.6, 8.7`, `3,6;8,7` or `["a b" 2]`."""
    line = " ".join(text.strip(" \r\n").splitlines()).replace("\u00a0", " ")
    if opening := re.match(r"(?:[\w.]*\((?=\[))?[\[({]+", line):
        line = line[opening.end() :].rstrip("])},; ").strip()
    line = re.sub(r"(?<![^\s,;])['‘“](.*?)['’”](?![^\s,;])", r'"\1"', line)
    if re.fullmatch(r"[^\s,.]*,\d+(?:, [^\s,.]+(?:,\d+)?)+", line):
        return line.split(", ")  # As in `3,6, 8,7`: the other commas are decimal marks.
    if re.fullmatch(r'"[^"]*[,;\t][^"]*"', line):
        line = line[1:-1]
    separator = "\t" if "\t" in line else find_separator([line])  # As copied from a spreadsheet.
    return [cell.strip() for row, _ in split_rows([line], separator) for cell in row]
