"""Numbers as people write them. Arrow converts them all, so each is correctly rounded."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from banknote_lab.tables.cells import NUMBER_GAPS, distinct_texts, matches
from banknote_lab.tables.decimal_marks import (
    OTHER_MARK,
    Ambiguity,
    DecimalMark,
    find_ambiguity,
    settle,
)
from banknote_lab.tables.schema import Notation

CURRENCIES = frozenset("$€£¥₹")
SIGNS = CURRENCIES | {"", "%"}
"""The units that leave a number a number wherever it stands. A word such as `kg` may not."""
BOUND = r"^(?:[<>]=?|[≤≥]) ?|\+$"
"""What makes `<1` and `3+` bounds."""

_GROUP_SPACES = " \u00a0\u202f\u2009'’"
_SPACE = "[ \u00a0\u202f\u2009]?"
_MINUS = "[−–‒]"
_SIGN = f"[{''.join(sorted(SIGNS))}]"
_WORD = "[A-Za-z°µ-\u1fff\u3040-\u9fff][A-Za-z/°-\u1fff\u3040-\u9fff]*"


def _spelling(mark: str, grouped: bool = False) -> str:
    """The pattern of a number with this decimal mark, for both Python and Arrow."""
    whole = "[0-9]+"
    if grouped:
        lakhs = "(?:,[0-9]{2})*" if mark == "." else ""  # India writes 12,34,567.
        groups = f"{lakhs}(?:[{OTHER_MARK[mark]}][0-9]{{3}})+|(?:[{_GROUP_SPACES}][0-9]{{3}})+"
        whole = f"(?:{whole}|[1-9][0-9]{{0,2}}(?:{groups}))"
    return f"^[+-]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?$"


_PLAIN = {mark: _spelling(mark) for mark in ".,"}
_GROUPED = {mark: re.compile(_spelling(mark, grouped=True)) for mark in ".,"}
_DRESSING = re.compile(rf"^\(|\)$|-$|{_MINUS}|{_SPACE}{_SIGN}{_SPACE}|^'|'$")


def _possible_marks(text: str) -> str:
    """The decimal marks under which the text is a number."""
    bare = _DRESSING.sub("", text.strip())
    return "".join(mark for mark, spelling in _GROUPED.items() if spelling.match(bare))


def is_number(text: str) -> bool:
    return bool(_possible_marks(text))


def find_decimal(cells: Iterable[str], separator: str | None) -> DecimalMark:
    """The mark that most numbers show, or else the likeliest beside this separator."""
    marked = list(islice((cell for cell in cells if "," in cell or "." in cell), 2_000))
    possible = list(map(_possible_marks, marked))
    if lead := possible.count(",") - possible.count("."):
        return DecimalMark("," if lead > 0 else ".", "shown")
    if any("," in cell and marks == ".," for cell, marks in zip(marked, possible, strict=True)):
        return DecimalMark("," if separator in (";", " ") else ".", "guessed")
    if separator == ";":
        return DecimalMark(".", "open")
    return DecimalMark(".", "guessed" if separator in ("\t", "|") else "usual")


def are_fractions(texts: Sequence[str], decimal: str) -> bool:
    """Whether these are plain numbers or blank, and some show that `decimal` marks decimals."""
    plain = re.compile(_PLAIN[decimal])
    return all(plain.match(text.strip() or "0") for text in texts) and any(
        _possible_marks(text) == decimal for text in texts
    )


def all_finite(numbers: pa.ChunkedArray) -> bool:
    return bool(pc.all(pc.is_finite(numbers)).as_py())


def _cast(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    try:
        cells[:100].cast(kind)  # Arrow is slow to fail on a whole column of words.
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def are_floats(cells: pa.ChunkedArray) -> bool:
    numbers = _cast(cells, pa.float64())
    return numbers is not None and all_finite(numbers)


def plain_numbers(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray | None:
    """The column as numbers, if they say all that its text says. `007` and `n/a` say more."""
    if decimal == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    numbers = _cast(cells, pa.float64())
    if numbers is None:
        cells = pc.utf8_trim_whitespace(cells)
        cells = pc.if_else(pc.equal(cells, ""), None, cells)
        numbers = _cast(cells, pa.float64())
    if numbers is None or not all_finite(numbers):
        return None
    if matches(cells[:100], r"\.0*[1-9]").any():
        return numbers
    if matches(cells, r"^(?:\+\d+$|-?0\d|-?\d{16,}$)").any():
        return None
    whole = _cast(cells, pa.int64())
    return numbers if whole is None else whole


_no_rows = partial(np.arange, 0)


@dataclass(frozen=True)
class Numbers:
    values: NDArray[np.float64]
    decimal: str = ""
    thousands: str = ""
    """Each mark, if the cells had it."""
    unreadable: NDArray[np.intp] = field(default_factory=_no_rows)
    """Rows that became gaps although they held something: a word, or infinity."""
    respelled: NDArray[np.intp] = field(default_factory=_no_rows)
    """Rows whose number had to be interpreted, such as `(1,200)`, `45%` or `<1`."""
    unsettled: NDArray[np.intp] = field(default_factory=_no_rows)
    """Rows whose mark could be for decimals or thousands. The table's mark stands in."""
    ambiguity: Ambiguity | None = None
    units: dict[str, NDArray[np.intp]] = field(default_factory=dict)
    """The rows that have each unit, such as `%`, `$` or `kg`."""

    @property
    def bare(self) -> NDArray[np.bool_]:
        """Numbers without a unit."""
        bare = ~np.isnan(self.values)
        for rows in self.units.values():
            bare[rows] = False
        return bare

    def only_units(self, allowed: Collection[str]) -> Self:
        """A number with any other unit becomes unreadable."""
        if not (refused := [rows for unit, rows in self.units.items() if unit not in allowed]):
            return self
        rows, values = np.concatenate(refused), self.values.copy()
        values[rows] = np.nan
        return replace(
            self,
            values=values,
            unreadable=np.union1d(self.unreadable, rows),
            respelled=np.setdiff1d(self.respelled, rows),
            unsettled=np.setdiff1d(self.unsettled, rows),
            units={unit: rows for unit, rows in self.units.items() if unit in allowed},
        )


def _undress(texts: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each text's number, with any kind of minus in front and `%` as an exponent, and its unit."""
    if not len(texts):  # Spares compiling the patterns.
        return texts, texts
    wide = pc.match_substring_regex(texts, "^[！-～0-9.,+-]+$")
    texts = pc.if_else(wide, pc.utf8_normalize(texts, "NFKC"), texts)
    for pattern, replacement in (
        (r"^'(.*)'$|^\x22(.*)\x22$", r"\1\2"),
        (BOUND, ""),
        (_MINUS, "-"),
        (r"^\((.*)\)$|^(.*)-$", r"-\1\2"),
        (rf"^([+-]?)({_SIGN}){_SPACE}(.*)$", r"\1\3\2"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    units = pc.replace_substring_regex(texts, f"^.*[0-9.,]{_SPACE}", "")
    texts = pc.replace_substring_regex(texts, f"{_SPACE}%$", "e-2")
    return pc.replace_substring_regex(texts, f"{_SPACE}(?:{_SIGN}|{_WORD})$", ""), units


def _to_floats(texts: pa.Array, decimal: str) -> pa.Array:
    digits = pc.replace_substring_regex(texts, f"[{OTHER_MARK[decimal]}{_GROUP_SPACES}]", "")
    return pc.replace_substring(digits, ",", ".").cast(pa.float64())


def _column_mark(
    texts: pa.Array,
    fits: dict[str, NDArray[np.bool_]],
    table: DecimalMark,
    trained: Notation | None,
) -> tuple[str | None, Ambiguity | None]:
    """`1,234` goes by the column's other numbers, if they agree on a decimal mark."""
    shown = [mark for mark in fits if (fits[mark] & ~fits[OTHER_MARK[mark]]).any()]
    if not shown and (ambiguity := find_ambiguity(texts.filter(fits["."]))):
        return settle(ambiguity, table, trained), ambiguity
    return shown[0] if len(shown) == 1 else table.mark, None


def _rows_by_unit(
    units: pa.Array, among: NDArray[np.bool_], codes: NDArray[np.intp]
) -> dict[str, NDArray[np.intp]]:
    """`units` are those of the distinct texts `among` all, and `codes` say which each row has."""
    named = units.dictionary_encode()
    places = np.full(len(among) + 1, -1)
    places[:-1][among] = named.indices
    rows = np.flatnonzero(places[codes] >= 0)
    groups = pd.Series(rows).groupby(places[codes[rows]]).indices
    found = {named.dictionary[place].as_py(): rows[at] for place, at in groups.items()}
    return {unit: at for unit, at in found.items() if unit}


def _read_spelt_out(column: pd.Series, table: DecimalMark, trained: Notation | None) -> Numbers:
    """Each distinct text is read once."""
    codes, written = distinct_texts(column)
    written = pc.utf8_trim(pc.utf8_trim_whitespace(written), "\0")

    def rows(among_texts: NDArray[np.bool_]) -> NDArray[np.intp]:
        return np.append(among_texts, False)[codes].nonzero()[0]

    dressed = ~matches(written, "^[+-]?[0-9.,]+$") & matches(written, "[0-9０-９]")
    undressed, units = _undress(written.filter(dressed))
    texts = pc.replace_with_mask(written, pa.array(dressed), undressed)
    fits = {mark: matches(texts, spelling.pattern) for mark, spelling in _GROUPED.items()}
    settled, ambiguity = _column_mark(texts, fits, table, trained)
    decimal = settled or table.mark
    other = OTHER_MARK[decimal]

    values = np.full(len(texts), np.nan)
    for mark, chosen in ((decimal, fits[decimal]), (other, fits[other] & ~fits[decimal])):
        values[chosen] = _to_floats(texts.filter(chosen), mark)
    read = np.isfinite(values)
    has = {mark: fits[decimal] & np.asarray(pc.match_substring(texts, mark)) for mark in fits}
    plain = matches(written, _PLAIN[decimal]) & ~(has[decimal] & (decimal != table.mark))
    gap = np.asarray(pc.is_in(pc.utf8_lower(written), pa.array(NUMBER_GAPS, written.type)))
    return Numbers(
        np.append(np.where(read, values, np.nan), np.nan)[codes],
        decimal if has[decimal].any() else "",
        other if has[other].any() else "",
        unreadable=rows(~read & ~gap),
        respelled=rows(read & ~plain),
        unsettled=rows((has["."] | has[","]) & (settled is None)),
        ambiguity=ambiguity,
        units=_rows_by_unit(units.filter(read[dressed]), dressed & read, codes),
    )


def read_numbers(column: pd.Series, table: DecimalMark, trained: Notation | None = None) -> Numbers:
    """Any column as float64. One that is float64 and finite already is not copied."""
    if isinstance(column.dtype, pd.StringDtype):
        cells = pa.chunked_array(pa.array(column))
        plain = plain_numbers(cells, table.mark)
        if plain is not None and (plain.type == pa.int64() or not find_ambiguity(cells)):
            column = plain.to_pandas()
    if column.dtype.kind not in "fiub":
        return _read_spelt_out(column, table, trained)
    is_float64 = column.dtype == np.float64
    values = column.to_numpy() if is_float64 else column.to_numpy(float, True, np.nan)
    if len(infinite := np.isinf(values).nonzero()[0]):
        values = np.where(np.isinf(values), np.nan, values)
    return Numbers(values, table.mark if column.dtype.kind == "f" else "", unreadable=infinite)


def parse_numbers(texts: Sequence[str]) -> NDArray[np.float64]:
    """Numbers from no known table, or NaN. `1,5` is one and a half, but `1,500` could be either."""
    numbers = read_numbers(pd.Series(texts, dtype="str"), DecimalMark(), Notation(decimal="."))
    values = numbers.only_units(SIGNS).values.copy()
    values[numbers.unsettled] = np.nan
    return values


def parse_number(text: str) -> float | None:
    number = float(parse_numbers([text])[0])
    return None if math.isnan(number) else number
