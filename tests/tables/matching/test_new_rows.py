"""Files to classify that differ from the training file, and must not be misread."""

import numpy as np
import pandas as pd
import pytest

from banknote_lab.errors import InputError
from banknote_lab.tables.bundled import bundled_dataset
from banknote_lab.tables.matching.rows import match_rows
from banknote_lab.tables.reading import Layout, open_table, read_dataset, read_table

NOTE_NAMES = ["variance", "skewness", "kurtosis", "entropy"]
SHAPES = {"colour": ["red", "blue", "green"], "size": list("SML"), "shape": ["round", "square"]}
MONEY = {"age": range(18, 30), "balance": range(0, 4_000, 300)}


def trained(**choices):
    random = np.random.default_rng(0)
    columns = {name: random.choice(list(values), 90) for name, values in choices.items()}
    return read_dataset(
        pd.DataFrame(columns | {"target": [0, 1, 1] * 30}).to_csv(index=False).encode()
    )


def rows(data, dataset, helped=True):
    frame = open_table(data, schema=dataset.schema if helped else None).frame
    features = match_rows(frame, dataset.schema, list(dataset.features)).features
    return features.astype(object).where(features.notna(), None).to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "red,S,round",
        "red,S,round\nblue,M,square\ngreen,L,square",
        "pink,S,round\nblue,M,square",
    ],
)
def test_a_first_row_of_known_categories_is_data(text, xlsx):
    dataset, expected = trained(**SHAPES), [line.split(",") for line in text.split()]
    for data in (text.encode(), xlsx(a=expected), f"Colour,size,shape\n{text}".encode()):
        assert rows(data, dataset) == expected
    with pytest.raises(InputError, match="without a header"):
        rows(text.encode(), dataset, helped=False)


@pytest.mark.parametrize(
    "body", [b"40,3,500\n41,3,250", b"40,3,0\n41,3,1", b"40,3,500\n41,3,250\n42,1,100"]
)
def test_rows_wider_than_the_header_are_never_shifted(body):
    dataset, data = trained(**MONEY), b"age,balance\n" + body
    for layout in (Layout(), Layout(header=True)):
        with pytest.raises(InputError, match="2 names, but the rows have 3"):
            open_table(data, layout, schema=dataset.schema)
    with pytest.raises(InputError, match=r"does not fit.*skip it"):
        rows(data, dataset, helped=False)


def test_titles_and_row_names_still_read():
    for data in (
        b"age, balance and more\n\nage,balance\n40,3\n41,4\n42,5",
        b"age,balance\n1,40,3\n2,41,4\n3,42,5",
        b"Bank, March\n40,3,0\n41,4,0\n42,5,1",
    ):
        assert rows(data, trained(**MONEY)) == [[40, 3], [41, 4], [42, 5]]


def test_only_classes_and_placeholders_stand_for_the_label():
    dataset = trained(q1=range(9), q2=range(9), q3=range(9))
    for one, other in ("01", "??", "00", ("-1", "-1"), ("", "")):
        assert rows(f"1,9,2,{one}\n2,8,3,{other}".encode(), dataset) == [[1, 9, 2], [2, 8, 3]]
    for data in (b"1,9,2,7\n2,8,3,4", b"1,9,2,7", b"1,9,2,0\n2,8,3,1\n3,8,3,4"):
        with pytest.raises(InputError, match="cannot be matched"):
            rows(data, dataset)


def test_matching_by_position_is_spelt_out():
    schema, names = trained(**MONEY).schema, list(MONEY)
    assert match_rows(b"balance,age\n1,2", schema, names).notes == []
    assert match_rows(b"40,3,1", schema, names).notes[0] == (
        'Columns were matched by position: column 1 as "age", column 2 as "balance" '
        "and column 3 as the label."
    )


def test_blanks_that_mean_something_are_a_category():
    dataset = trained(
        tick=["x", ""], one=["1", ""], extra=["a", "b", "", "", "?"], city=[*"pq" * 8, ""]
    )
    assert [f.blank_is_category for f in dataset.schema.features] == [True, True, True, False]
    assert sum("(blank)" in note for note in dataset.notes) == 3
    assert rows(b"tick,one,extra,city\n,,,p\n,,,\nX,1.0,?,\nyes,0,a,q\nx,1,a,p,7", dataset) == [
        ["(blank)", "(blank)", "(blank)", "p"],
        [None] * 4,
        ["x", "1", None, None],
        ["x", "(blank)", "a", "q"],
        ["x,1,a,p,7", None, None, None],
    ]
    assert match_rows(dataset.features, dataset.schema, list(dataset.features)).features.equals(
        dataset.features
    )


def test_ways_to_say_yes_and_no_meet():
    dataset = trained(smoker=["Yes", "No"], member=[0, 1], sex="MF", children=[0, 1, 2])
    assert rows(b"smoker,member,sex,children\nY,TRUE,F,yes\n0,no,1,1\nodd,odd,M,2", dataset) == [
        ["Yes", 1, "F", None],
        ["No", 0, "1", 1],
        ["odd", None, "M", 2],
    ]


@pytest.mark.parametrize("words", [("No", "Yes"), (False, True), (0, 1)])
@pytest.mark.parametrize(
    ("name", "yes_is_forged"),
    [("authentic", False), ("isGenuine", False), ("is_forged", True), ("not real", True)],
)
def test_a_label_s_name_is_believed(notes, csv, name, yes_is_forged, words):
    yes = notes["class"] == 1
    data = csv(notes[NOTE_NAMES].assign(**{name: np.where(yes, words[1], words[0])}))
    dataset, forged = read_dataset(data), yes == yes_is_forged
    assert ((dataset.labels == "Forged") == forged).all()
    assert any("was believed" in note for note in dataset.notes) != yes_is_forged
    for schema in (dataset.schema, bundled_dataset().schema):
        np.testing.assert_array_equal(match_rows(read_table(data), schema).labels, forged)
    bare = read_table(data.split(b"\n", 1)[1])
    np.testing.assert_array_equal(match_rows(bare, dataset.schema).labels, forged)
    assert match_rows(notes, dataset.schema).labels is None


def test_renamed_copies_of_the_banknotes_match(notes, csv):
    schema = bundled_dataset().schema
    numbered = notes.assign(**{"class": notes["class"] + 1})
    numbered.columns = ["V1", "V2", "V3", "V4", "Class"]
    turned = notes.assign(**{"class": 1 - notes["class"]}).iloc[:, ::-1]
    for data, kept in (
        (csv(numbered), notes),
        (csv(numbered.iloc[[0, -1]]), notes.iloc[[0, -1]]),
        (csv(turned.set_axis(list("abcde"), axis=1)), notes),
        (csv(turned, header=False), notes),
    ):
        frame = read_table(data)
        np.testing.assert_array_equal(
            match_rows(frame, schema, NOTE_NAMES).features, kept[NOTE_NAMES]
        )
        np.testing.assert_array_equal(match_rows(frame, schema).labels, kept["class"])
        assert match_rows(frame, schema).notes


@pytest.mark.parametrize("thing", [{"variance": [1]}, np.eye(4), pd.Series([1])])
def test_only_a_frame_or_a_file_can_be_matched(thing):
    with pytest.raises(InputError, match="Cannot read a table from"):
        match_rows(thing, bundled_dataset().schema, NOTE_NAMES)


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2], [3, 2, 1, 0]])
def test_a_frame_s_numbered_columns_keep_their_meaning_when_moved(order):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)))
    frame[3] = ["a", "b"] * 20
    dataset = read_dataset(frame)
    pd.testing.assert_frame_equal(
        match_rows(frame[order], dataset.schema).features, dataset.features
    )
