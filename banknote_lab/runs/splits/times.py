"""The order in time that a column gives the rows."""

import re
import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from banknote_lab.errors import InputError
from banknote_lab.runs.splits.parts import Rows
from banknote_lab.tables.phrases import quote

_EITHER_WAY = r"\d\d?[-/.]\d\d?[-/.]\d\d"
_DAY_FIRST = r"(?:1[3-9]|[23]\d)[-/.]\d\d?[-/.]"
_MONTH_FIRST = r"\d\d?[-/.](?:1[3-9]|[23]\d)[-/.]"
_MOST_ODD_DATES = 5_000
"""Dates in another format than the first are read one by one, which is slow."""


class DateOrderNeeded(InputError):
    """The split depends on whether the day or the month comes first. `date_order` answers it."""

    def __init__(self, column: str, value: str) -> None:
        super().__init__(
            f"In {quote(column)}, does {quote(value)} begin with the day or the month? That "
            "decides which rows are the latest. Set the date order to day-first or month-first."
        )
        self.column, self.value = column, value


def read_times(cells: pd.Series) -> dict[str, Rows]:
    """Each row's rank in time, or -1 if it has no date, by the date order that gives it.

    There is one reading, under `auto`, unless the two orders would rank the rows differently.
    """
    if cells.dtype.kind in "fiumM":
        return {"auto": _ranks(cells)}
    place, values = pd.factorize(cells)
    texts = pd.Series(values).astype("str").str.strip()
    if texts.iloc[:100].str.fullmatch(r"\d+(?:\.\d+)?").mean() > 0.5:
        readings = {"auto": _ranks(pd.to_numeric(texts, errors="coerce"))}
    else:
        readings = {order: _ranks(_parse(texts, order)) for order in _possible_orders(texts)}
    first, *others = readings.values()
    if all(np.array_equal(first, other) for other in others):
        readings = {"auto": first}
    return {order: np.append(ranks, np.int32(-1))[place] for order, ranks in readings.items()}


def ambiguous_date(cells: pd.Series) -> str:
    """A cell whose day and month could be swapped, and differ."""
    texts = (str(cell).strip() for cell in cells.dropna().unique())
    return next((t for t in texts if re.match(r"0?(\d\d?)[-/.](?!0?\1\b)\d\d?[-/.]", t)), "")


def _ranks(values: pd.Series) -> NDArray[np.int32]:
    ranks, known = np.full(len(values), -1, np.int32), values.notna().to_numpy()
    numbers = values[known] if values.dtype.kind in "fiu" else values[known].astype("int64")
    ranks[known] = np.unique(numbers.to_numpy(), return_inverse=True)[1]
    return ranks


def _possible_orders(texts: pd.Series) -> list[str]:
    """A day past the twelfth settles the matter, and nearly always comes early."""
    for part in (texts.iloc[:: len(texts) // 1_000 + 1], texts):
        day, month = (int(part.str.match(each).sum()) for each in (_DAY_FIRST, _MONTH_FIRST))
        if day != month:
            return ["day-first" if day > month else "month-first"]
        if not part.str.match(_EITHER_WAY).any():
            return ["month-first"]
    return ["day-first", "month-first"]


def _format(example: str, day_first: bool) -> str:
    if re.match(r"\d{4}-", example):
        return "ISO8601"
    # pandas guesses no format for a year of two digits.
    in_full = re.sub(r"^(\d\d?[-/.]\w+[-/.])(\d\d)\b", r"\g<1>20\2", example)
    guess = guess_datetime_format(in_full, dayfirst=day_first and not example[:4].isdigit())
    return (guess or "ISO8601").replace("%Y", "%Y" if in_full == example else "%y")


def _parse(texts: pd.Series, order: str) -> pd.Series:
    day_first = order == "day-first"
    if texts.iloc[:100].str.contains("年").any():
        texts = texts.str.replace("[年月]", "-", regex=True).str.replace("日", "")
    example = next((text for text in texts.iloc[:100] if re.search(r"\d", text)), "")
    with warnings.catch_warnings(action="ignore"):
        form = _format(example, day_first)
        times = pd.to_datetime(texts, format=form, errors="coerce", utc=True, cache=False)
        times, odd = times.dt.as_unit("us"), texts[times.isna()]
        # A time of day alone would be given today's date.
        odd = odd[odd.str.contains(r"\d") & ~odd.str.match(r"\d\d?:")].iloc[:_MOST_ODD_DATES]
        for year_first, some in odd.groupby(odd.str.match(r"\d{4}")):
            times[some.index] = pd.to_datetime(
                some,
                format="mixed",
                dayfirst=day_first and not year_first,
                errors="coerce",
                utc=True,
            ).dt.as_unit("us")
    return times
