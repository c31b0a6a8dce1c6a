from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from banknote_lab.tables.reading import read_dataset

RANDOM = np.random.default_rng(0)


def read(rows, roles=None, **columns):
    frame = pd.DataFrame({"size": np.arange(rows) % 97 / 8, **columns})
    return read_dataset(frame.assign(label=np.arange(rows) % 2), roles=roles)


@pytest.mark.parametrize("name", ["patient_id", "PatientID", "userid", "subject", "customer no"])
@pytest.mark.parametrize(("people", "visits"), [(500, 6), (12, 6), (40, 100)])
@pytest.mark.parametrize("spell", [int, "P{}".format])
def test_an_id_that_repeats_is_no_feature(name, people, visits, spell):
    cells = [spell(1000 + row // visits) for row in range(people * visits)]
    dataset = read(len(cells), **{name: cells})
    assert list(dataset.features) == ["size"]
    assert dataset.ids[name].tolist() == cells


@pytest.mark.parametrize("name", ["name", "E-mail", "MRN", "pid"])
def test_other_names_for_a_person_are_ids_too(name):
    assert list(read(600, **{name: [f"p{row // 6}" for row in range(600)]}).ids) == [name]


def test_many_categories_and_large_amounts_stay_features():
    columns = {
        "shop": [f"s{number}" for number in RANDOM.integers(0, 200, 20_000)],
        "city": [f"c{number}" for number in RANDOM.integers(0, 3_000, 20_000)],
        "subject": RANDOM.choice([f"History {letter}" for letter in "ABCDEFGHIJKL"], 20_000),
        "sales to date": RANDOM.integers(20_000, 60_000, 20_000),
        "type_id": RANDOM.integers(1, 6, 20_000),
        "revenue": RANDOM.integers(10**8, 10**9, 20_000),
        "sorted revenue": np.sort(RANDOM.choice(9 * 10**8, 20_000, replace=False) + 10**8),
    }
    dataset = read(20_000, **columns)
    assert (list(dataset.features), dataset.ids) == (["size", *columns], {})


def test_dates_are_kept_as_the_file_has_them():
    days = pd.date_range("2024-01-01", periods=40)
    columns = {
        "a": days,
        "day": pd.Index(45_292 + np.arange(40)),
        "b": days.strftime("%d/%m/%Y"),
        "date": days.strftime("%Y%m%d").astype(int),
    }
    dates = read(40, **columns).dates
    assert {name: cells.tolist() for name, cells in dates.items()} == {
        name: cells.tolist() for name, cells in columns.items()
    }


def test_roles_move_a_column_into_or_out_of_the_ids():
    columns = {"ward": np.arange(60) // 5, "patient_id": np.arange(60) // 3}
    assert list(read(60, {"ward": "id", "patient_id": "ignore"}, **columns).ids) == list(columns)
    assert not read(60, {"patient_id": "category"}, **columns).ids


def test_the_digest_covers_what_shapes_the_split():
    rows, days = np.arange(60), pd.date_range("2024-01-01", periods=60)
    one = read(60, patient_id=rows // 3, day=days)
    others = [
        read(60, patient_id=rows % 20, day=days),
        read(60, patient_id=rows // 3, day=days[::-1]),
        replace(one, test_from=50),
    ]
    assert len({dataset.digest for dataset in (one, *others)}) == 4
    assert read(60, patient_id=rows // 3, day=days).digest == one.digest
