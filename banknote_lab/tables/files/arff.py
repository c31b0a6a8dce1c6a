"""ARFF, the format of Weka and OpenML."""

import csv
import io
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from banknote_lab.errors import InputError
from banknote_lab.tables.cells import matches
from banknote_lab.tables.files.budget import ReadingClaim, check_shape
from banknote_lab.tables.files.delimited import mend_ragged
from banknote_lab.tables.files.first_rows import Row
from banknote_lab.tables.files.grid import Grid, text_columns
from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.phrases import quote

Lines = Iterator[tuple[int, str]]

_QUOTED = r"'(?:[^'\\]|\\.)*+'" + r'|"(?:[^"\\]|\\.)*+"'
_VALUE = rf"""{_QUOTED}|[^\s,{{}}'"][^\s,{{}}]*+"""
# A comment starts outside quotes, and not at the sign in a value such as 50%.
_COMMENT = re.compile(rf"(?<![^\s,{{])({_QUOTED})|(?:(?<![^\s,}}'\"])%|% ).*")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_VALUE})\s*(\{{.*\}}|\w+).*", re.IGNORECASE)
_CELL = re.compile(rf"({_VALUE}|(?=,))\s*+,?\s*+")
_ROW = re.compile(rf"(?:{_CELL.pattern})*+")
_SPARSE_CELL = re.compile(r"(\d{1,9})\s+" + _CELL.pattern)
_SPARSE_ROW = re.compile(rf"(?:{_SPARSE_CELL.pattern})*+")
_WEIGHT = re.compile(r"[\s,]\{\s*[-+.\deE]+\s*\}$")
_NEEDS_CARE = re.compile(r"""[\s'"{}]""")
_ESCAPE = re.compile(r"\\([0-7]{1,3}|u[0-9a-fA-F]{4}|.)")
_LETTERS = dict(zip("tnrbf", "\t\n\r\b\f", strict=True))
_NUMBER = r"(?i)^(?:[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan))?$"


@dataclass(frozen=True)
class _Attribute:
    name: str
    numeric: bool
    categories: Row


def is_arff(data: bytes) -> bool:
    _, first = next(_lines(data[:200_000]), (0, ""))
    return first.lower().startswith("@relation")


def _fault(line: int, cause: str) -> InputError:
    return InputError(
        f"Line {line} of the ARFF file {cause}. "
        "Correct it, or check whether the file was cut short."
    )


def _lines(data: bytes) -> Lines:
    """The numbered lines that hold more than a comment."""
    for number, line in enumerate(io.BytesIO(data), 1):
        text = line.decode(errors="ignore").strip()
        if "%" in text:
            text = _COMMENT.sub(r"\1", text).rstrip()
        if text:
            yield number, text


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    if len(code) > 1:  # Half of a surrogate pair is no character, and becomes a question mark.
        return chr(int(code[1:], 16)).encode(errors="replace").decode()
    return _LETTERS.get(code, code)


def _unquote(value: str) -> str:
    if value.startswith(("'", '"')):
        return _ESCAPE.sub(_unescape, value[1:-1])
    return "" if value == "?" else value


def _cells(text: str) -> Row:
    """Commas, tabs and spaces all separate. A line that makes no sense stays in one piece."""
    if not _NEEDS_CARE.search(text):
        return [*map(_unquote, text.split(","))] if "?" in text else text.split(",")
    if not _ROW.fullmatch(text):
        return [text]
    return [*map(_unquote, _CELL.findall(text)), *[""] * text.endswith(",")]


def _attributes(lines: Lines) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    number, _ = next(lines)  # The relation's name.
    for number, text in lines:
        if attributes and text.lower().startswith("@data"):
            return attributes
        if not (declared := _ATTRIBUTE.fullmatch(text)):
            raise _fault(number, "is not valid")
        name, kind = _unquote(declared[1]), declared[2]
        numeric = kind.lower() in ("numeric", "real", "integer")
        if not (numeric or kind[0] == "{" or kind.lower() in ("string", "date")):
            raise _fault(number, f"has the type {quote(kind)}, which a table cannot hold")
        listed = kind[1:-1].strip() if kind[0] == "{" else ""
        if not _ROW.fullmatch(listed):
            raise _fault(number, "has a category that needs quotes around it")
        categories = _cells(listed) if listed else []
        attributes.append(_Attribute(name, numeric, categories))
        check_shape(columns=len(attributes))
    raise _fault(number, "is its last, and no @data has come")


def _sparse_row(line: int, text: str, zeros: Row) -> Row:
    """`{1 x, 3 y}` gives values by position, and the rest are zero or the first category."""
    row, inside = zeros.copy(), text[1:-1].strip()
    if not text.endswith("}") or not _SPARSE_ROW.fullmatch(inside):
        raise _fault(line, "is not a valid sparse row")
    for position, value in _SPARSE_CELL.findall(inside):
        if int(position) >= len(row):
            raise _fault(line, f"has a value for attribute {position}, which is not declared")
        row[int(position)] = _unquote(value)
    return row


def _check_values(grid: Grid, attributes: list[_Attribute]) -> None:
    for attribute, cells in zip(attributes, grid.columns, strict=True):
        if attribute.numeric:
            fits, cause = matches(cells, _NUMBER), "is numeric"
        elif attribute.categories:
            declared = pa.array(["", *attribute.categories])
            fits, cause = np.asarray(pc.is_in(cells, declared)), "does not declare it"
        else:
            continue
        if not fits.all():
            row = int(fits.argmin())
            value, name = quote(cells[row].as_py()), quote(attribute.name)
            raise _fault(grid.lines[row], f"has {value}, but the attribute {name} {cause}")


def read_arff(data: bytes, encoding: str, claim: ReadingClaim) -> Grid:
    lines = _lines(data)
    attributes = _attributes(lines)
    width, last_line = len(attributes), data.count(b"\n") + 1
    claim.cover(rows=last_line, columns=width)
    zeros = [(attribute.categories or ["0"])[0] for attribute in attributes]
    regular, weighted = array("q"), array("q")
    ragged: dict[int, str] = {}

    def regular_rows() -> Iterator[Row]:
        for line, text in lines:
            if text[-1] == "}" and (weight := _WEIGHT.search(text)):
                weighted.append(line)
                text = text[: weight.start()].rstrip().removesuffix(",").rstrip()
            row = _sparse_row(line, text, zeros) if text.startswith("{") else _cells(text)
            if len(row) == width:
                regular.append(line)
                yield row
            else:  # Written as in a CSV file, to be treated as there.
                csv.writer(written := io.StringIO(), lineterminator="\n").writerow(row)
                ragged[line] = written.getvalue()[:-1]
                claim.cover(pieces=len(ragged) * width)

    columns = text_columns(regular_rows(), width)
    names = [attribute.name for attribute in attributes]
    grid = Grid(columns, names, np.array(regular, np.int64), Layout(encoding, decimal="."))
    _check_values(grid, attributes)
    grid.note(weighted, "row", "Ignored the weights of {}")
    mend_ragged(grid, ragged, ",", last_line)
    return grid
