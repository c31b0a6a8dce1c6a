import json

import numpy as np
import pandas as pd
import pytest

from banknote_lab import InputError, Settings, read_dataset, train
from banknote_lab.runs.separate_test import row_name, row_numbers, with_test_file
from banknote_lab.runs.splits import split_rows

QUICK = Settings(layers=(), members=1, bins=0, epochs=20)


def visits(rows, seed, first_patient=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(2, rows)).round(3)
    return pd.DataFrame(
        {
            "patient_id": first_patient + np.arange(rows) // 4,
            "size": x[0],
            "weight": x[1],
            "colour": random.choice(["red", "blue"], rows),
            "label": np.where(x[0] + random.normal(0, 0.5, rows) > 0, "ill", "well"),
        }
    )


@pytest.fixture(scope="module")
def table():
    return read_dataset(visits(400, 0))


@pytest.fixture
def new():
    return visits(100, 1, first_patient=1000)


def test_the_table_trains_and_the_file_tests_whatever_its_layout(table, new):
    file = new.iloc[:, ::-1].rename(columns=str.upper).assign(COLOUR=new.colour.str.upper())
    file = file.rename(columns={"PATIENT_ID": "Patient Id"})
    both = with_test_file(table, file.to_csv(sep=";", decimal=",", index=False).encode())
    split = split_rows(both, Settings())
    assert (split.train.tolist(), split.test.tolist()) == ([*range(400)], [*range(400, 500)])
    assert (split.kind, split.sentence) == (
        "file",
        "Tested on the 100 rows of a separate test file.",
    )
    assert both.features[400:].to_numpy().tolist() == new[list(both.features)].to_numpy().tolist()
    assert both.labels[400:].tolist() == new.label.tolist()
    assert len(set(split.groups[split.test])) == 25
    assert both.digest != table.digest
    rest, held = split.splitter.hold_out(0.2, 0)
    assert not set(rest // 4) & set(held // 4)


def test_training_still_holds_out_its_latest_rows(new):
    days = pd.date_range("2020-01-01", periods=400)[::-1].strftime("%d/%m/%Y")
    dated = read_dataset(visits(400, 0).assign(day=days))
    split = split_rows(with_test_file(dated, new), Settings(split="time"))
    assert split.splitter.hold_out(0.2, 0)[1].tolist() == list(range(80))


def test_nothing_of_the_test_file_reaches_the_model(table, new):
    other = new.assign(colour="secret", size=new["size"] * 1000, weight=np.nan, patient_id=7)
    first, second = (train(with_test_file(table, each), QUICK) for each in (new, other))
    saved = [json.loads(run.model.to_json()) for run in (first, second)]
    assert [part for part in saved[0] if saved[0][part] != saved[1][part]] == ["scorecard"]
    assert "secret" not in second.model.to_json()
    assert first.test.total == 100


def test_rows_that_cannot_be_scored_are_left_out_and_noted(table, new):
    new = new.drop(columns="patient_id").astype({"weight": "str"})
    new.loc[:2, "label"], new.loc[3:4, "label"], new.loc[9, "weight"] = "unsure", None, "heavy"
    both = with_test_file(table, new)
    assert both.features["size"][400:].tolist() == new["size"][5:].tolist()
    assert both.notes[len(table.notes) :] == [
        'Test file: Left out 3 rows of a class that the table lacks: "label" holds "unsure".',
        "Test file: Left out 2 rows without a label.",
        'Test file: "weight" has 1 value that cannot be read as a number, such as "heavy", '
        "treated as missing.",
    ]
    assert len(set(split_rows(both, Settings()).groups[400:])) == 95


def test_a_value_that_conflicts_with_training_is_not_scored(table, new):
    new = new.astype({"size": "str"})
    new.loc[7, "size"] = "80%"
    both = with_test_file(table, new)
    assert len(both.codes) == 499
    assert both.notes[-1].startswith('Test file: Left out 1 row: size is in "%"')


def test_the_sentence_says_what_training_has_seen(table, new):
    def sentence(file):
        return split_rows(with_test_file(table, file), Settings()).sentence

    assert "30 share all their values" in sentence(pd.concat([new, visits(400, 0)[:30]]))
    assert '40 share their "patient_id"' in sentence(visits(100, 1, first_patient=90))


def test_rows_alike_by_chance_are_not_said_to_be_seen():
    flags = pd.DataFrame(
        np.random.default_rng(0).integers(0, 2, (500, 4)), columns=[*"abc", "label"]
    )
    both = with_test_file(read_dataset(flags[:400], "label"), flags[400:])
    assert "share" not in split_rows(both, Settings()).sentence


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda new: new.drop(columns="label"), 'no column "label"'),
        (lambda new: new.drop(columns="size"), 'no column "size"'),
        (lambda new: new.assign(label="maybe"), 'holds "maybe"'),
        (lambda new: new.assign(label=None), "is empty"),
        (lambda _: visits(400, 0), "Every row of the test file is in the training table"),
    ],
)
def test_a_file_that_cannot_test_is_refused(table, new, change, reason):
    with pytest.raises(InputError, match=reason):
        with_test_file(table, change(new).to_csv(index=False).encode())


def test_a_second_test_file_is_refused(table, new):
    with pytest.raises(InputError, match="already"):
        with_test_file(with_test_file(table, new), new)


def test_a_bundled_table_with_a_test_file_is_private_but_remembers_its_sources(banknotes, tmp_path):
    path = tmp_path / "notes.csv"
    (banknotes.features[::50] + 0.01).assign(**{"class": banknotes.codes[::50]}).to_csv(path)
    both = with_test_file(banknotes, path)
    assert (both.bundled, both.read_with) == (None, {"bundled": "banknotes"})
    assert both.test_name == "notes.csv"
    assert both.codes[1372:].tolist() == banknotes.codes[::50].tolist()


def test_rows_are_numbered_as_in_their_files_whatever_was_left_out():
    frame = pd.DataFrame({"size": np.sqrt(np.arange(60)), "label": ["a", "b", None] * 20})
    both = with_test_file(read_dataset(frame[:45].to_csv(index=False).encode()), frame[45:])
    assert row_numbers(both, np.array([0, 2, 29, 30, 32])).tolist() == [1, 4, 44, 1, 4]
    assert (row_name(both, 2), row_name(both, 32)) == ("Row 4", "Row 4 of table")


def test_a_test_file_needs_only_the_features_in_use():
    frame = pd.DataFrame({"size": np.sqrt(np.arange(60)), "shelf": list("xyz") * 20})
    frame = frame.assign(age=frame["size"] % 1, label=["a", "b"] * 30)
    settings = Settings(features=("size",), epochs=2)
    assert (
        train(read_dataset(frame[:45]), settings, test=frame[45:][["size", "label"]]).test.total
        == 15
    )
    with pytest.raises(InputError, match="Every row of the test file"):
        train(read_dataset(frame), settings.changed(features=("size", "age")), test=frame)
