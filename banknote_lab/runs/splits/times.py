"""The order in time that a column gives the rows."""

import calendar
import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from banknote_lab.errors import InputError
from banknote_lab.runs.splits.parts import Rows
from banknote_lab.tables.phrases import quote

_EITHER_WAY = r"\d\d?[-/.]\d\d?[-/.]\d\d"
_DAY_FIRST = r"(?:1[3-9]|[23]\d)[-/.]\d\d?[-/.]"
_MONTH_FIRST = r"\d\d?[-/.](?:1[3-9]|[23]\d)[-/.]"
_SHORT_YEAR = r"^(\d\d?[-/. ]\w+[-/. ])(\d\d)(?![\w-])"
_MOST_FORMATS, _EXAMPLES = 8, 30


class DateOrderNeeded(InputError):
    """The split depends on whether the day or the month comes first. `date_order` answers it."""

    def __init__(self, column: str, value: str) -> None:
        self.column, self.value = column, value
        self.question = (
            f"In {quote(column)}, does {quote(value)} begin with the day or the month? That "
            "decides which rows are the latest."
        )
        super().__init__(f"{self.question} Set the date order to day-first or month-first.")

    @property
    def answers(self) -> dict[str, str]:
        """Each date order, with what it makes of the example."""
        numbers = [int(each) for each in re.findall(r"\d+", self.value)[:2]] or [0, 0]
        return {
            order: order.replace("-", " ").capitalize()
            + (f": {day} {calendar.month_name[month]}" if 1 <= month <= 12 else "")
            for order, (day, month) in {"day-first": numbers, "month-first": numbers[::-1]}.items()
        }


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
    ranks, filled = np.full(len(values), -1, np.int32), values.notna().to_numpy()
    numbers = values[filled] if values.dtype.kind in "fiu" else values[filled].astype("int64")
    ranks[filled] = np.unique(numbers.to_numpy(), return_inverse=True)[1]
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


def _format(example: str, day_first: bool) -> str | None:
    """None if the text is no date. A time of day alone is none."""
    if re.match(r"\d{4}-|\d{8}T", example):
        return "ISO8601"
    # pandas guesses no format for a month's name with a year, a year of two digits, or some hours.
    if month := re.fullmatch(r"([A-Za-z]{3,})([-/ ])(\d\d|\d{4})", example):
        name, mark, year = month.groups()
        return ("%b" if len(name) == 3 else "%B") + mark + ("%y" if len(year) == 2 else "%Y")
    in_full = re.sub(_SHORT_YEAR, r"\g<1>20\2", example)
    morning = re.sub(r"(?i)\d\d?((?::\d\d)+ ?)[ap]m", r"11\1AM", in_full)
    guess = guess_datetime_format(morning, dayfirst=day_first and not example[:4].isdigit())
    if guess is None or "%Y" not in guess:
        return None
    if re.match(_EITHER_WAY, example) and guess.startswith("%d") != day_first:
        return None
    return guess if in_full == example else guess.replace("%Y", "%y")


def _parse(texts: pd.Series, order: str) -> pd.Series:
    """Dates in the format of the first, then in that of the first one left, and so on."""
    if texts.iloc[:100].str.contains("年").any():
        texts = texts.str.replace("[年月]", "-", regex=True).str.replace("日", "")
    times = pd.Series(pd.NaT, texts.index, "datetime64[us, UTC]")
    tried: set[str | None] = {None}
    with warnings.catch_warnings(action="ignore"):
        for _ in range(_MOST_FORMATS):
            forms = (_format(text, order == "day-first") for text in texts.iloc[:_EXAMPLES])
            if (form := next((each for each in forms if each not in tried), None)) is None:
                break
            tried.add(form)
            read = _read(texts, form)
            times, texts = times.fillna(read), texts[read.isna()]
    return times


def _read(texts: pd.Series, form: str) -> pd.Series:
    day_form, _, clock_form = form.partition(" ")
    if not clock_form.startswith(("%H", "%I")):
        times = pd.to_datetime(texts, format=form, errors="coerce", utc=True, cache=False)
        return times.dt.as_unit("us")
    # pandas is slow on such a format, but there are far fewer days and times of day than both.
    halves = pc.split_pattern(pa.array(texts + " "), " ", max_splits=1)

    def half(place: int, half_form: str) -> pd.Series:
        rows, values = pd.factorize(pc.list_element(halves, place).to_pandas())
        return _read(pd.Series(values.str.strip()), half_form).take(rows).set_axis(texts.index)

    return half(0, day_form) + (half(1, clock_form) - pd.Timestamp("1900", tz="UTC"))
