"""New rows are read as the training file was, by whichever route they come."""

import numpy as np
import pandas as pd
import pytest

from banknote_lab.tables.export import to_csv
from banknote_lab.tables.matching.rows import match_rows
from banknote_lab.tables.matching.typed import match_line, match_typed, write_value
from banknote_lab.tables.reading import open_table, read_dataset, read_table

WEIGHTS, RATES = np.geomspace(9_000, 100, 40), np.linspace(1, 99, 40)
TRAINING = {
    "comma thousands": [f"{weight:,.0f}" for weight in WEIGHTS],
    "point thousands": [f"{weight:,.1f}".translate({44: 46, 46: 44}) for weight in WEIGHTS],
    "whole": [f"{weight:.0f}" for weight in WEIGHTS],
    "decimal point": [f"{rate:.1f}" for rate in RATES],
    "decimal comma": [f"{rate:.1f}".replace(".", ",") for rate in RATES],
    "percent": [f"{rate:.1f}%" for rate in RATES],
    "fractions": [f"{rate / 100:.3f}" for rate in RATES],
    "dollars": [f"${weight:,.2f}" for weight in WEIGHTS],
    "kilos": [f"{rate:.1f} kg" for rate in RATES],
}


def trained(kind):
    rows = [f"{cell};{20 + row % 9};{'ab'[row % 2]}" for row, cell in enumerate(TRAINING[kind])]
    data = "\n".join(["size;age;label", *rows]).encode()
    return read_dataset(data, decimal="." if kind == "comma thousands" else None), data


def by_every_route(cell, schema):
    for separator in ";,\t":
        line = (f'"{cell}"' if separator in cell else cell) + f"{separator}30"
        data = f"size{separator}age\n{line}\n".encode()
        for source in (data, read_table(data), open_table(data, schema=schema).frame):
            yield match_rows(source, schema)
        yield match_line(line, schema)
    yield match_rows(pd.DataFrame({"size": [cell], "age": [30]}), schema)
    yield match_typed({"size": cell, "age": "30"}, schema)


@pytest.mark.parametrize(
    ("kind", "cell", "value"),
    [
        ("comma thousands", "8,250", 8250),
        ("comma thousands", "8,000", 8000),
        ("comma thousands", "8,25", 8.25),
        ("point thousands", "8.250", 8250),
        ("point thousands", "8,250", 8.25),
        ("whole", "8.250", 8250),
        ("whole", "8,250", 8250),
        ("whole", "$8,250", 8250),
        ("whole", ">500", 500),
        ("decimal point", "8.250", 8.25),
        ("decimal comma", "8,250", 8.25),
        ("decimal comma", "8.5", 8.5),
        ("percent", "80%", 0.8),
        ("percent", "0.8", 0.8),
        ("fractions", "80%", 0.8),
        ("dollars", "8,250", 8250),
        ("kilos", "80kg", 80),
        ("kilos", "80", 80),
    ],
)
def test_the_training_column_settles_what_is_ambiguous(kind, cell, value):
    for matched in by_every_route(cell, trained(kind)[0].schema):
        assert (matched.features.iloc[0].tolist(), matched.conflicts) == ([value, 30], {})


@pytest.mark.parametrize(
    ("kind", "cell", "why"),
    [
        ("decimal point", "80%", 'size is in "%", but the training rows had plain numbers'),
        ("fractions", "0.5%", 'size is in "%"'),
        ("percent", "80", 'size has no "%"'),
        ("dollars", "€500", 'size is in "€", but the training rows had "$"'),
        ("kilos", "80lb", 'size is in "lb", but the training rows had "kg"'),
    ],
)
def test_a_real_conflict_names_the_column(kind, cell, why):
    for matched in by_every_route(cell, trained(kind)[0].schema):
        assert np.isnan(matched.features["size"][0])
        assert matched.conflicts["size"][0].startswith(why)


def test_a_conflict_leaves_the_other_rows_alone():
    matched = match_rows(b"size,age\n70,1\n80%,2\noops,3", trained("decimal point")[0].schema)
    assert matched.features["size"][0] == 70
    assert (list(matched.conflicts["size"].index), dict(matched.unreadable["size"])) == (
        [1],
        {2: "oops"},
    )


def test_a_mark_that_neither_reading_explains_is_a_conflict():
    matched = match_typed({"size": "3,621"}, trained("decimal point")[0].schema)
    assert "comma that could mark decimals or thousands" in matched.conflicts["size"][0]


def test_a_file_that_shows_its_own_marks_is_believed():
    schema = trained("decimal point")[0].schema
    assert match_rows(b"size;age\n3,621;30,5", schema).features["size"][0] == 3.621


@pytest.mark.parametrize("kind", TRAINING)
def test_the_training_rows_and_written_values_read_back_the_same(kind):
    dataset, data = trained(kind)
    for source in (data, read_table(data), dataset.features):
        assert match_rows(source, dataset.schema).features.equals(dataset.features)
    feature = dataset.schema.features[0]
    for value in (*dataset.features["size"][:3], 8.25, 8.125, -123.456, 0.1 + 0.2, 8e5, 1e-30, 0.0):
        text = write_value(value, feature)
        assert match_typed({"size": text}, dataset.schema).features["size"][0] == value, text
    assert write_value(np.nan, feature) == ""


def test_a_version_1_model_goes_by_the_new_file_alone():
    schema = trained("comma thousands")[0].schema
    features = tuple(feature.model_copy(update={"notation": None}) for feature in schema.features)
    schema = schema.model_copy(update={"features": features})
    for rows, value in (("8,250;30", 8.25), ("80%;30", 0.8), ("3.500;0.5\n950;2", 3.5)):
        assert match_rows(f"size;age\n{rows}".encode(), schema).features["size"][0] == value
    assert list(match_rows(b"size;age\n3.500;30", schema).conflicts) == ["size"]
    assert list(match_rows(b"size;age\n3 kg;30", schema).unreadable) == ["size"]


def test_cells_come_back_as_they_were():
    data = b"ref,size,age\n1.10,1.50,007\n12E3,2e1,30\n41234567890.0,3,\n"
    assert to_csv(match_rows(data, trained("decimal point")[0].schema).cells) == data
