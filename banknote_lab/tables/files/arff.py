"""ARFF, the format of Weka and OpenML."""

import io
import re
from array import array
from collections.abc import Iterator

import arff
import numpy as np

from banknote_lab.errors import InputError
from banknote_lab.tables.cells import cell_text
from banknote_lab.tables.files.budget import TEXT_CELL_BYTES, Claims, check_shape
from banknote_lab.tables.files.grid import Grid, text_columns
from banknote_lab.tables.files.layout import Layout

_ATTRIBUTE = re.compile(r"""\s*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(.*)""", re.IGNORECASE)


def is_arff(data: bytes) -> bool:
    for line in io.BytesIO(data[:200_000]):
        if (text := line.strip()) and not text.startswith(b"%"):
            return text.lower().startswith(b"@relation")
    return False


def _loosened(line: str) -> str:
    """The library refuses dates and tabs in a declaration, and cuts `integer` values short."""
    if attribute := _ATTRIBUTE.match(line):
        name, kind = attribute.groups()
        kind = re.sub(r"(?i)^(?:integer|real|numeric).*", "numeric", kind)
        return f"@attribute {name} {re.sub(r'(?i)^date.*', 'string', kind)}"
    return "@relation table" if line.lstrip().lower().startswith("@relation") else line


def read_arff(data: bytes, encoding: str, claims: Claims) -> Grid:
    number, lines = 0, array("q")

    def text() -> Iterator[str]:
        nonlocal number
        for line in io.BytesIO(data):
            number += 1
            yield _loosened(line.decode()) if b"@" in line else line.decode()

    def rows(values: Iterator[list[object]]) -> Iterator[list[str]]:
        for row in values:
            lines.append(number)
            yield [cell_text(cell) for cell in row]

    try:
        content = arff.load(text(), return_type=arff.DENSE_GEN)
        names = [name for name, _ in content["attributes"]]
        check_shape(columns=len(names))
        claims.add(2 * len(data) + data.count(b"\n") * len(names) * TEXT_CELL_BYTES)
        columns = text_columns(rows(content["data"]), len(names))
    except InputError:
        raise
    except Exception as error:
        cause = {
            arff.BadNominalValue: "has a value that its attribute does not declare",
            arff.BadNumericalValue: "has a word in a numeric attribute",
            arff.BadDataFormat: "does not have one value for each attribute",
        }.get(type(error), "is not valid")
        raise InputError(
            f"Line {number} of the ARFF file {cause}. Correct it, or check whether the file "
            "was cut short."
        ) from error
    return Grid(columns, names, np.array(lines, np.int64), Layout(encoding))
