import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, read_dataset
from banknote_lab.charts.split import class_sizes, split_bars, split_picture
from banknote_lab.runs.splits import split_rows

ROWS = 20_003


@pytest.fixture(scope="module")
def visits():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(ROWS, 2)), columns=["x", "y"]).assign(
        day=pd.date_range("2020-01-01", periods=ROWS, freq="h").normalize(),
        label=random.choice(["a", "b"], ROWS),
    )
    return replace(
        read_dataset(table), ids={"<b>": pd.Series(np.arange(ROWS) // 5).map("<{}".format)}
    )


def drawn(dataset, **settings):
    split = split_rows(dataset, Settings(**settings))
    bars, picture = split_bars(dataset, split), split_picture(dataset, split)
    assert len(picture) < 20_000
    return split, picture, bars.train, bars.test


def test_a_random_split_tests_rows_from_all_over_the_table(visits):
    split, _, train, test = drawn(visits, split="random")
    assert (train.sum(), test.sum()) == (len(split.train), len(split.test))
    assert (train * test).all()
    assert np.ptp(train + test) == 1


def test_a_group_is_a_bar_of_one_colour_and_its_name_stays_text(visits):
    _, picture, train, test = drawn(visits)
    assert not (train * test).any()
    assert (np.count_nonzero(train), np.count_nonzero(test)) == (32, 8)
    assert "40 of 4,001 groups are drawn." in picture
    assert "&lt;b&gt;" in picture
    assert not re.search(r"<(b>|\d)", picture)


def test_a_class_bar_holds_its_rows_with_or_without_a_split(visits):
    for split in (None, split_rows(visits, Settings())):
        drawn = sum(np.array(part.x) for part in class_sizes(visits, split).data)
        assert drawn.tolist() == np.bincount(visits.codes).tolist()


def test_the_latest_rows_and_a_test_file_come_last(visits):
    for split, _, train, test in (
        drawn(visits, split="time"),
        drawn(replace(visits, test_from=15_555)),
    ):
        assert (train.sum(), test.sum()) == (len(split.train), len(split.test))
        assert np.flatnonzero(train).max() < np.flatnonzero(test).min()
