"""Writing CSV that is safe to open in a spreadsheet."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from banknote_lab.tables.cells import distinct_texts
from banknote_lab.tables.numerals import are_floats

_BATCH_CELLS = 500_000
_FORMULA = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_HARMLESS = r"^ *(?:[+-]?[0-9.,]*[0-9][0-9.,]*(?:[eE][+-]?[0-9]+)?%?|[+-]) *$"


def _fields(column: pd.Series) -> pa.Array:
    """Each cell as it stands in the file."""
    if column.dtype.kind in "fiu":
        return pa.array(column, from_pandas=True).cast(pa.string()).fill_null("")
    if isinstance(column.dtype, pd.StringDtype):
        cells = pa.chunked_array(pa.array(column))
        if are_floats(cells):  # Quick to tell, and they need neither quotes nor an apostrophe.
            return cells.combine_chunks().cast(pa.string()).fill_null("")
    codes, texts = distinct_texts(column)
    texts = texts.cast(pa.string())
    formula = pc.and_not(
        pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS)
    )
    texts = pc.if_else(formula, pc.binary_join_element_wise("'", texts, ""), texts)
    # Semicolons and tabs too: a spreadsheet may split there, and find a formula behind them.
    needs_quotes = pc.match_substring_regex(texts, '[",;\t\r\n]')
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return (
        pc.if_else(needs_quotes, in_quotes, texts)
        .take(pa.array(codes, mask=codes < 0))
        .fill_null("")
    )


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 without the index. An apostrophe keeps text that starts like a formula text."""
    file = io.BytesIO()
    header = _fields(pd.Series([str(name) for name in frame.columns], dtype="str"))
    file.write(",".join(header.to_pylist()).encode() + b"\n")
    step = max(_BATCH_CELLS // max(frame.shape[1], 1), 1)
    for start in range(0, len(frame) if frame.shape[1] else 0, step):
        fields = [_fields(column) for _, column in frame.iloc[start : start + step].items()]
        lines = pc.binary_join_element_wise(*fields, ",").to_pylist()
        # A lone gap is written in quotes, or its row would be a blank line.
        file.write("\n".join([line or '""' for line in lines]).encode() + b"\n")
    return file.getvalue()
