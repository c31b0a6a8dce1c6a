"""One row as people type or paste it."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

import pandas as pd

from banknote_lab.tables.decimal_marks import AMBIGUOUS, DecimalMark
from banknote_lab.tables.files.separators import find_separator, split_line
from banknote_lab.tables.files.table import set_decimal_mark
from banknote_lab.tables.matching.rows import MatchedRows, match_rows
from banknote_lab.tables.numerals import find_decimal
from banknote_lab.tables.schema import Feature, Notation, Schema


def match_line(line: str, schema: Schema, names: Sequence[str] | None = None) -> MatchedRows:
    """A pasted line, read as a file without a header would be."""
    cells = split_line(line)
    frame = pd.DataFrame([cells], dtype="str")
    set_decimal_mark(frame, find_decimal(cells, find_separator([line])))
    return match_rows(frame, schema, names)


def match_typed(texts: Mapping[str, str], schema: Schema) -> MatchedRows:
    """A form's text for each feature. No field changes how another is read."""
    frame = pd.DataFrame([list(texts.values())], columns=list(texts), dtype="str")
    set_decimal_mark(frame, DecimalMark())
    return match_rows(frame, schema, list(texts))


def write_value(value: float | str | None, feature: Feature) -> str:
    """A feature's value as its training file would have it, so that it reads back the same."""
    if isinstance(value, str):
        return value
    if value is None or pd.isna(value):
        return "?" if feature.blank_is_category else ""
    notation = feature.notation or Notation(decimal=".")
    is_percent = notation.units == ("%",)
    number = Decimal(repr(float(value))).scaleb(2 * is_percent).normalize()
    text = f"{number:f}" if is_percent or abs(number.adjusted()) < 16 else f"{number:e}"
    if re.match(AMBIGUOUS, text) and not notation.decimal:
        text += "0"
    return text.replace(".", notation.decimal or ".") + "%" * is_percent
