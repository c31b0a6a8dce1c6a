import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, read_dataset, train
from banknote_lab.runs.separate_test import with_test_file
from banknote_lab.runs.splits import split_rows

OWNERS = np.repeat(np.arange(80), 5)


def visits(**columns):
    random = np.random.default_rng(0)
    numbers = random.normal(size=(80, 4))[OWNERS] + random.normal(size=(400, 4)) / 30
    frame = pd.DataFrame(numbers, columns=list("abcd"))
    return frame.assign(**{"label": random.choice(list("xyz"), 80)[OWNERS]} | columns)


def split_of(frame):
    return split_rows(read_dataset(frame), Settings())


@pytest.mark.parametrize("codes", [[f"H{n:03}" for n in OWNERS], 1000 + 7 * OWNERS])
def test_an_id_under_any_name_keeps_its_rows_together(codes):
    run = train(read_dataset(visits(haushalt=codes)))
    assert not set(OWNERS[run.split.train]) & set(OWNERS[run.split.test])
    assert run.split.sentence.endswith('since rows with one "haushalt" share their class.')
    assert run.test.accuracy < 0.6


def test_a_feature_that_merely_tells_the_class_is_no_id():
    mixed = np.random.default_rng(1).choice(list("xyz"), 400)
    assert split_of(visits(age=OWNERS, label=np.where(OWNERS > 40, "x", "y"))).kind == "random"
    assert split_of(visits(postcode=[f"N{n}" for n in OWNERS], label=mixed)).kind == "random"
    coded = visits(shelf=[f"S{n // 2}" for n in OWNERS], label=OWNERS // 2)
    assert "flatter" not in split_of(coded).sentence
    kinds = visits(fault=[f"E{n // 3}" for n in OWNERS], label=OWNERS // 3 % 2)
    assert split_of(pd.concat([kinds, kinds.assign(a=-kinds["a"])])).kind == "random"
    copied = visits(amount=np.arange(400) ** 2 % 997, label=mixed).iloc[np.arange(1200) // 3]
    assert "copies" in split_of(copied).sentence


def test_a_frame_s_index_can_hold_the_ids():
    frame = visits(patient_id=OWNERS, visit=np.arange(400) % 5).set_index(["patient_id", "visit"])
    frame.iloc[:7, -1] = None
    dataset = read_dataset(frame)
    assert dataset.ids["patient_id"].tolist() == OWNERS[7:].tolist()
    assert split_rows(dataset, Settings()).column == "patient_id"
    both = with_test_file(read_dataset(frame[:398]), frame[398:])
    assert '2 share their "patient_id"' in split_rows(both, Settings()).sentence


def test_a_frame_s_index_can_hold_the_dates():
    split = split_of(visits().set_index(pd.date_range("2024-01-01", periods=400)))
    assert (split.kind, split.test.tolist()) == ("time", list(range(320, 400)))
