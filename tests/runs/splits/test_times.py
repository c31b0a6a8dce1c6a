import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, read_dataset
from banknote_lab.runs.splits import split_rows
from banknote_lab.runs.splits.times import read_times

MOMENTS = pd.Series(pd.date_range("1998-11-20 09:30", periods=150, freq="101h"))
SHUFFLED = np.random.default_rng(0).permutation(150)
FORMS = "%Y-%m-%d|%Y/%m/%d|%Y%m%d|%d/%m/%Y|%m/%d/%Y|%d.%m.%y|%m-%d-%y %H:%M|%d-%b-%y|%B %d, %Y"
FORMS += "|%a, %d %b %Y|%m/%d/%Y %I:%M:%S %p|%Y-%m-%dT%H:%M:%S+02:00|%Y年%m月%d日|%Y%m%dT%H%M%S"


@pytest.mark.parametrize("form", FORMS.split("|"))
@pytest.mark.parametrize("dtype", ["str", "category"])
def test_dates_are_ranked_however_they_are_written(form, dtype):
    cells = MOMENTS[SHUFFLED].dt.strftime(form).astype(dtype)
    assert read_times(cells)["auto"].tolist() == SHUFFLED.tolist()


@pytest.mark.parametrize(
    ("cells", "ranks"),
    [
        (["2024-03-01", None, "n/a", " 2024-02-01 ", "5 Feb 2024", ""], [2, -1, -1, 0, 1, -1]),
        (["2024-01-01T01:00+05:00", "2023-12-31T23:00Z"], [0, 1]),
        (["13/01/2024 10:00", "02/03/2024", "03/02/2024"], [0, 2, 1]),
        (["01/02/2024", "01/01/2024", "01/01/2025"], [1, 0, 2]),
        (["Mar-21", "Dec-20", "Jan-21"], [2, 0, 1]),
        (["1/13/24 12:05 AM", "1/13/24 1:00 pm", "1/13/24 9:30 AM", "1/13/24"], [1, 3, 2, 0]),
        (["10:30", "09:15"], [-1, -1]),
        ([2021.0, np.nan, 1999.0], [1, -1, 0]),
        (pd.to_datetime(["2024-05-01", None, "2020-01-01"], utc=True), [1, -1, 0]),
        (pd.array([None, None], "str"), [-1, -1]),
    ],
)
def test_gaps_zones_and_mixed_forms(cells, ranks):
    assert read_times(pd.Series(cells))["auto"].tolist() == ranks


def test_an_ambiguous_column_has_two_readings():
    readings = read_times(pd.Series(["01/02/2024", "02/01/2024"]))
    assert {order: ranks.tolist() for order, ranks in readings.items()} == {
        "day-first": [1, 0],
        "month-first": [0, 1],
    }


def test_a_class_that_appears_late_leaves_training_rows_to_hold_out():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["a", "b"])
    frame = frame.assign(date=pd.date_range("2020-01-01", periods=500), label=["x", "y"] * 250)
    frame.loc[393:397, "label"] = "z"
    split = split_rows(read_dataset(frame), Settings(split="time"))
    assert split.test.tolist() == list(range(400, 500))
    assert len(split.splitter.hold_out(0.15, 0)[1]) == 60
    assert len(split.splitter.folds(5, 0)) == 5


def test_nothing_is_claimed_of_times_that_give_no_order():
    sizes = np.random.default_rng(0).random(60)
    frame = pd.DataFrame(
        {"size": sizes, "at": [f"09:{n:02}" for n in range(60)], "label": [0, 1] * 30}
    )
    assert '"at"' not in split_rows(read_dataset(frame), Settings()).sentence
