import numpy as np
import pandas as pd
import pytest

from banknote_lab.errors import InputError
from banknote_lab.tables.matching.rows import match_rows
from banknote_lab.tables.reading import LabelNeeded, read_dataset


def table(rows=120, **columns):
    random = np.random.default_rng(0)
    sizes = pd.DataFrame(random.normal(size=(rows, 2)).round(4), columns=["width", "height"])
    return sizes.assign(**{name: np.resize(values, rows) for name, values in columns.items()})


def test_fifty_classes_train_as_they_are_and_numbers_keep_their_order():
    frame = table(300, label=range(50))
    dataset = read_dataset(frame)
    assert dataset.classes == tuple(map(str, range(50)))
    assert dataset.codes.tolist() == frame["label"].tolist()
    assert "near miss" in dataset.notes[0]
    np.testing.assert_array_equal(match_rows(frame, dataset.schema).labels, dataset.codes)
    with pytest.raises(LabelNeeded, match="at most 50 classes"):
        read_dataset(table(300, label=[f"k{number}" for number in range(51)]))


def test_a_frame_s_classes_keep_their_padding_but_a_file_s_do_not(csv):
    frame = table(label=["bus ", "van ", " car", "Car"])
    assert read_dataset(frame, positive="bus").classes[1] == "bus "
    assert read_dataset(frame).classes == ("bus ", "car", "van ")
    assert read_dataset(csv(frame)).classes == ("bus", "car", "van")


def test_two_labellings_of_three_classes_have_two_digests():
    one, other = (read_dataset(table(label=list(order))) for order in ("abc", "cba"))
    assert one.digest != other.digest


@pytest.mark.parametrize("large", ["ab", "abc"])
def test_classes_too_small_to_split_are_left_out(large):
    frame = table(label=list(large), visit_date=["2024-01-31", "2024-02-29"])
    frame.loc[[0, 7], "label"] = "z"
    dataset = read_dataset(frame)
    assert sorted(dataset.classes) == list(large)
    assert dataset.features["width"].tolist() == frame["width"].drop([0, 7]).tolist()
    assert dataset.dates["visit_date"].equals(
        frame["visit_date"].drop([0, 7]).reset_index(drop=True)
    )
    assert dataset.notes[0].startswith('Left out "z" (2 rows) on lines 1 and 8')


def test_two_classes_and_strays_are_pointed_out():
    dataset = read_dataset(table(600, label=["yes", "no"] * 50 + ["yse"]))
    assert dataset.classes == ("no", "yes", "yse")
    assert 'nearly two classes, but also has "yse" (5 rows)' in dataset.notes[0]


@pytest.mark.parametrize("values", [np.arange(900) * 1.5, np.arange(20) / 4, range(18, 90)])
def test_measurements_cannot_be_the_label(values):
    with pytest.raises(LabelNeeded, match=r'"size" holds measurements .* only classes'):
        read_dataset(table(900, size=values, kind=list("ab")), "size")


def test_many_classes_are_guessed_only_where_it_is_clear(csv):
    kinds, cities = ["oak", "elm", "ash"], ["Rome", "Oslo", "Bern"]
    for data in (csv(table(species=kinds)), csv(table(any=kinds), header=False)):
        assert read_dataset(data).classes == ("ash", "elm", "oak")
    for data in (
        csv(table(city=cities)),
        csv(table(river=[0, 1], price=np.arange(120) / 7)),
        csv(table(payment_type=["cash", "card", "bill"])),
        csv(table(city=cities, type=kinds)),
        csv(table(city=cities, any=kinds), header=False),
        csv(table(rooms=[1, 2, 3]), header=False),
    ):
        with pytest.raises(LabelNeeded):
            read_dataset(data)


@pytest.mark.parametrize("name", ["smoker", "default"])
@pytest.mark.parametrize("after", [{}, {"remarks": None}, {"patient_id": range(120)}])
def test_a_last_column_with_one_class_is_not_passed_over(name, after):
    frame = table(**{name: ["yes", "no"]}, disease=["no"]).assign(**after)
    with pytest.raises(LabelNeeded, match='"disease" has only one class') as asked:
        read_dataset(frame)
    assert asked.value.candidates == [name]


def test_one_of_several_like_flags_is_a_question():
    flags = {"took_offer": [0, 1], "has_shed": [0, 0, 1], "has_gate": [1, 0, 0, 1]}
    with pytest.raises(LabelNeeded) as asked:
        read_dataset(table(**flags))
    assert asked.value.candidates == ["took_offer", "has_gate", "has_shed"]
    assert read_dataset(table(**flags, churn=[0, 1])).schema.label.name == "churn"


@pytest.mark.parametrize(("yes", "no"), [("Yes", "No"), ("1", "0"), ("1", "-1"), ("pos", "neg")])
def test_yes_is_positive_unless_no_is_under_a_third(yes, no):
    for noes, positive in ((100, yes), (40, yes), (39, no)):
        dataset = read_dataset(table(label=[no] * noes + [yes] * (120 - noes)))
        assert dataset.classes[1] == positive


def test_a_class_that_says_nothing_alone_is_worded_with_its_label():
    def worded(values, **options):
        dataset = read_dataset(table(churn=values), "churn", **options)
        return [dataset.schema.label.in_words(name) for name in (*dataset.classes, "Renamed")]

    assert worded(["No", "Yes"]) == ["churn = No", "churn = Yes", "Renamed"]
    assert worded([1, 2, 3], positive="churn = 2") == ["churn ≠ 2", "churn = 2", "Renamed"]
    assert worded(["M", "F"]) == ["F", "M", "Renamed"]


def test_a_class_with_too_few_rows_to_be_positive_is_refused():
    with pytest.raises(InputError, match='"c" has only 2 rows'):
        read_dataset(table(label=["a", "b"] * 29 + ["c"]), positive="c")


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("place", [0, 3])
def test_kinds_that_set_the_numbers_apart_are_the_label_under_any_name(csv, header, place):
    kinds, noise = np.resize([1, 2, 3], 120), np.random.default_rng(0).normal(size=(120, 3))

    def with_gap_of(gap):
        frame = pd.DataFrame((noise + gap * kinds[:, None]).round(3), columns=["p", "q", "r"])
        frame.insert(place, "flower", kinds)
        return csv(frame, header=header)

    assert read_dataset(with_gap_of(2)).labels.tolist() == list(map(str, kinds))
    with pytest.raises(LabelNeeded):
        read_dataset(with_gap_of(0.3))


def test_the_only_column_of_words_is_the_label_wherever_it_stands():
    assert read_dataset(table(sick=["yes", "no"], price=np.arange(120) / 7)).labels.name == "sick"


def test_a_table_filtered_to_one_status_keeps_its_label():
    assert read_dataset(table(status=["active"], won=["yes", "no"])).labels.name == "won"


def test_a_frame_s_numbered_columns_are_named_by_their_numbers():
    frame = table(kind=list("abc"), shelf=[1, 2]).set_axis(range(4), axis=1)
    dataset = read_dataset(frame, 2, roles={3: "category"})
    assert dataset.classes == ("a", "b", "c")
    assert dataset.features["column 4"].dtype == "category"


def test_a_word_that_was_taken_for_no_label_is_named():
    notes = read_dataset(table(label=["Europe", "Asia", "NA"])).notes
    assert notes[0].startswith("Left out 40 rows without a label")
    assert notes[1] == '"NA" counts as no label. If it is a class, rename it.'


def test_a_target_of_many_classes_needs_no_place_of_its_own():
    after = {"member": ["yes", "no"], "price": np.arange(120) / 7}
    assert read_dataset(table(target=list("abc"), **after)).labels.name == "target"
    for frame in (table(Class=list("abc"), **after), table(label=list("abc"), hit=[0, 1])):
        with pytest.raises(LabelNeeded):
            read_dataset(frame)
