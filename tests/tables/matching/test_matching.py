import numpy as np
import pandas as pd
import pytest

from banknote_lab.errors import InputError
from banknote_lab.tables.bundled import bundled_dataset
from banknote_lab.tables.cells import category_key
from banknote_lab.tables.files.separators import split_line
from banknote_lab.tables.matching.rows import match_rows
from banknote_lab.tables.numerals import parse_number
from banknote_lab.tables.reading import read_dataset, read_table

NAMES = ["width", "income", "city"]
NOTE_NAMES = ["variance", "skewness", "kurtosis", "entropy"]


@pytest.fixture
def trained(shop, csv):
    """Trained on a file with the label first and an ID last."""
    return read_dataset(csv(shop[["outcome", *NAMES]].assign(id=range(40))))


def true_labels(frame, schema):
    return match_rows(frame, schema, []).labels


def first_row(data, dataset, names=None):
    matched = match_rows(read_table(data), dataset.schema, names or list(dataset.features))
    return matched.features.iloc[0].tolist()


@pytest.mark.parametrize(
    "data",
    [
        b" CITY ;extra;Income;width\n Rome ;x;2,5;1,5",
        b"bad,1.5,2.5,Rome,7",
        b",1.5,2.5,Rome,7",
        b"1.5,2.5,Rome,7",
        b"bad,1.5,2.5,Rome",
        b"1.5,2.5,Rome",
        b"1.5,2.5,Rome,7,",
    ],
)
def test_columns_match_by_name_or_position(trained, data):
    assert first_row(data, trained) == [1.5, 2.5, "Rome"]


def test_features_that_are_switched_off_need_not_be_there(trained):
    for data in (b"city,width\nRome,1.5", b"1.5,Rome", b"1.5,9,Rome"):
        assert first_row(data, trained, ["width", "city"]) == [1.5, "Rome"]


def test_names_that_only_count_columns_do_not_match_by_name(shop, csv):
    dataset = read_dataset(csv(shop[["outcome", "width", "income"]], header=False))
    assert first_row(b"1.5,2.5", dataset) == [1.5, 2.5]
    assert first_row(b"a,b\n1.5,2.5", dataset) == [1.5, 2.5]
    assert first_row(b"column 3,column 2\n2.5,1.5", dataset) == [1.5, 2.5]


def test_banknotes_match_under_their_training_header_and_their_usual_names(notes, csv):
    dataset = read_dataset(csv(notes.iloc[:, ::-1].set_axis(list("yabcd"), axis=1)))
    for data in (
        b"d,c,b,a\n1,2,3,4",
        b"Variance,skewness,curtosis,entropy\n1,2,3,4",
        b"variance of image,skewness of image,curtosis of image,entropy of image\n1,2,3,4",
        b"4,3,2,1",
    ):
        assert first_row(data, dataset) == [1, 2, 3, 4]


def test_a_header_that_mixed_up_the_names_still_matches_its_own_file(notes, csv):
    data = csv(notes.set_axis(["skewness", "variance", "kurtosis", "entropy", "class"], axis=1))
    dataset = read_dataset(data)
    for frame in (read_table(data), dataset.features):
        assert match_rows(frame, dataset.schema, NOTE_NAMES).features.equals(notes[NOTE_NAMES])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"width,city\n1.5,Rome", 'no column "income"'),
        (b"1.5,2.5,Rome,7,bad", "5 columns cannot be matched"),
        (b"1.5,2.5", "2 columns cannot be matched"),
        (b"Width,WIDTH,income,city\n1,2,3,Rome", "More than one column"),
    ],
)
def test_refusals_name_their_cause(trained, data, cause):
    with pytest.raises(InputError, match=cause):
        first_row(data, trained)


def test_positions_that_could_mean_two_things_are_refused(notes, csv):
    dataset = read_dataset(csv(notes, index=True))
    with pytest.raises(InputError, match="more than one way"):
        first_row(b"5,1.5,2.5,3.5,1", dataset)


def test_any_frame_is_cleaned_as_in_training(trained):
    frame = pd.DataFrame(
        {
            "width": ["1.5", "oops", None, "n/a"],
            "income": pd.array([1, None, np.inf, 4], "Float32"),
            "city": [" Rome", "Rome", 1.0, "?"],
        },
        index=list("wxyz"),
    )
    matched = match_rows(frame, trained.schema, NAMES)
    expected = {
        "width": [1.5, np.nan, np.nan, np.nan],
        "income": [1, np.nan, np.nan, 4],
        "city": pd.Categorical(["Rome", "Rome", "1", None]),
    }
    pd.testing.assert_frame_equal(matched.features, pd.DataFrame(expected))
    unreadable = {name: texts.to_dict() for name, texts in matched.unreadable.items()}
    assert unreadable == {"width": {1: "oops"}, "income": {2: "inf"}}


def test_an_array_matches_by_position():
    matched = match_rows(pd.DataFrame(np.eye(4, dtype=int)), bundled_dataset().schema, NOTE_NAMES)
    assert (matched.features.to_numpy() == np.eye(4)).all()


def test_a_dataset_s_own_features_are_not_copied(trained):
    features = match_rows(trained.features, trained.schema, NAMES).features
    assert features.equals(trained.features)
    assert np.shares_memory(features["width"].to_numpy(), trained.features["width"].to_numpy())
    assert np.shares_memory(features["city"].array.codes, trained.features["city"].array.codes)


def test_na_stays_a_category_where_it_was_one(shop, csv):
    dataset = read_dataset(csv(shop.assign(city=["NA", "EU", "APAC", "EU"] * 10)))
    assert first_row(b"1.5,2.5,NA", dataset) == [1.5, 2.5, "NA"]


def test_category_keys():
    for one, other in ((" yes", "Yes"), ("1", "1.0"), ("1,5", "1.50"), ("é", "e\u0301")):
        assert category_key(one) == category_key(other)
    for one, other in (("1", "10"), ("A+", "A-"), ("1234567890123456789", "1234567890123456788")):
        assert category_key(one) != category_key(other)


def test_true_labels_follow_the_training_file(trained):
    frame = read_table(b"Outcome,width\nBAD,1\ngood,2\n,3\nodd,4\n")
    np.testing.assert_array_equal(true_labels(frame, trained.schema), [1, 0, np.nan, np.nan])
    assert true_labels(read_table(b"good,1.5,2.5,Rome,7"), trained.schema).tolist() == [0]
    assert true_labels(read_table(b"1.5,2.5,Rome,7"), trained.schema) is None
    assert true_labels(frame.drop(columns="Outcome"), trained.schema) is None


def test_another_coding_is_not_read_backwards(shop, csv):
    schema = read_dataset(csv(shop.assign(outcome=(shop["outcome"] == "bad") * 1))).schema
    assert true_labels(pd.DataFrame({"outcome": [1, 1, 1, 2]}), schema) is None
    assert true_labels(pd.DataFrame({"outcome": [True, False]}), schema).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 1], [0, 1]),
        ([1, 2], [0, 1]),
        ([-1, 1], [0, 1]),
        (["Forged", "real"], [1, 0]),
        ([True, False], None),
        ([2, 2], None),
    ],
)
def test_true_labels_of_banknotes(values, expected):
    labels = true_labels(pd.DataFrame({"Label": values}), bundled_dataset().schema)
    assert expected == (None if labels is None else labels.tolist())


def test_true_labels_when_genuine_is_positive(notes, csv):
    schema = read_dataset(csv(notes), positive="0").schema
    for values in ([0, 1], [1, 2], ["genuine", "forged"]):
        assert true_labels(pd.DataFrame({"class": values}), schema).tolist() == [1, 0]


def test_parse_number():
    numbers = {" −1.5 ": -1.5, "1,5": 1.5, "0,125": 0.125, "1.500": 1.5, "2e3": 2000, "１２": 12}
    numbers |= {"45%": 0.45, "38,2 %": 0.382}
    assert {text: parse_number(text) for text in numbers} == numbers
    for text in ("", "1,500", "nan", "inf", "1e999", "1_0", "0x1", "1 2", "2²", "1,2,3"):
        assert parse_number(text) is None


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("3.6,8.7,-2", ["3.6", "8.7", "-2"]),
        ("1, 2, 3\n", ["1", "2", "3"]),
        ("3,6; 8,7", ["3,6", "8,7"]),
        ("3,6, 8,7", ["3,6", "8,7"]),
        ("3,6  8,7", ["3,6", "8,7"]),
        ("1\t\tNew York", ["1", "", "New York"]),
        ("1,New York,2", ["1", "New York", "2"]),
        ("[1.5, 'New York', \"a, b\"]", ["1.5", "New York", "a, b"]),
        ("array([[ 1.5 -2. ]])", ["1.5", "-2."]),
        ("(1, 2),", ["1", "2"]),
        ('"1.5,2.5"', ["1.5", "2.5"]),
        ("7", ["7"]),
        ("  ", []),
    ],
)
def test_split_line(line, values):
    assert split_line(line) == values
