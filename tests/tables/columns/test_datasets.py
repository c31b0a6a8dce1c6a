import io

import numpy as np
import pandas as pd
import pytest

from banknote_lab.errors import InputError
from banknote_lab.tables.bundled import bundled_dataset
from banknote_lab.tables.reading import LabelNeeded, PositiveNeeded, read_dataset

BAD = np.arange(40) % 3 == 0
FLAG = np.arange(40) % 2
RANDOM = np.random.default_rng(5)


def note(dataset, words):
    (found,) = (note for note in dataset.notes if words in note)
    return found


def test_a_clean_table_needs_no_notes(shop, csv):
    dataset = read_dataset(csv(shop))
    assert dataset.notes == []
    assert dataset.classes == ("good", "bad")
    assert (dataset.codes == BAD).all()
    assert dataset.features.dtypes.astype(str).tolist() == ["float64", "float64", "category"]
    assert [role.role for role in dataset.roles] == ["number", "number", "category", "label"]


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ((0, 1), ("0", "1")),
        ((2, 1), ("2", "1")),
        ((-1.0, 1.0), ("-1", "1")),
        (("FALSE", "true"), ("False", "True")),
        (("N", "Y"), ("N", "Y")),
        (("M", "F"), ("M", "F")),
        (("None", "Severe"), ("None", "Severe")),
        (("EU", "NA"), ("EU", "NA")),
        (("None", "NA"), ("None", "NA")),
    ],
)
def test_classes_keep_the_label_s_own_values(shop, csv, values, names):
    dataset = read_dataset(csv(shop.assign(outcome=np.where(BAD, values[1], values[0]))))
    assert dataset.classes == names
    assert (dataset.codes == BAD).all()


def test_labels_meet_whatever_their_case_or_padding_and_gaps_are_left_out(shop, csv):
    shop.loc[[0, 3, 6, 1, 2], "outcome"] = [" BAD ", "bad.", "ｂａｄ", "", "NA"]
    dataset = read_dataset(csv(shop))
    assert dataset.labels.value_counts().to_dict() == {"good": 24, "bad": 14}
    assert dataset.features["width"].tolist() == shop["width"].drop([1, 2]).tolist()
    assert note(dataset, "without a label") == "Left out 2 rows without a label (lines 3 and 4)."
    assert "lines 2, 5 and 8" in note(dataset, "spelt another way")


@pytest.mark.parametrize(
    ("before", "after", "label"),
    [
        ({"Class": BAD}, {"flag": FLAG}, "Class"),
        ({"sick": BAD}, {}, "sick"),
        ({"flag": FLAG}, {"state": np.where(BAD, "ill", "well"), "row": range(40)}, "state"),
        ({"sick": BAD}, {"sex": FLAG}, "sick"),
        ({"Survived": BAD, "flag": FLAG}, {"port": list("CQSS") * 10}, "Survived"),
        ({"default": FLAG}, {"y": BAD}, "y"),
        ({}, {"class": BAD, "version": 1}, "class"),
    ],
)
def test_the_label_is_found_where_it_is_clear(shop, csv, before, after, label):
    frame = pd.DataFrame({**before, **shop[["width", "income"]], **after})
    assert read_dataset(csv(frame)).schema.label.header == label


@pytest.mark.parametrize(
    ("before", "after", "candidates"),
    [
        ({"party": BAD, "vote": FLAG}, {"other vote": 1 - FLAG}, ["other vote", "party", "vote"]),
        ({"state": np.where(BAD, "ill", "well")}, {"flag": FLAG}, ["flag", "state"]),
        ({"churn": BAD}, {"flag": FLAG}, ["churn", "flag"]),
        ({"flag": FLAG}, {"kind": list("abcc") * 10}, ["kind", "flag"]),
        ({"Class": list("abcc") * 10}, {"happy": BAD}, ["Class", "happy"]),
        ({"sex": FLAG}, {}, ["sex"]),
        ({"flag": FLAG}, {"class": 1}, ["flag"]),
        ({}, {}, []),
    ],
)
def test_the_label_is_asked_for_where_it_is_not(shop, csv, before, after, candidates):
    with pytest.raises(LabelNeeded) as asked:
        read_dataset(csv(pd.DataFrame({**before, **shop[["width", "income"]], **after})))
    assert asked.value.candidates == candidates


def test_one_class_of_several_can_be_told_from_the_rest(shop, csv):
    data = csv(shop.drop(columns="outcome"))
    with pytest.raises(PositiveNeeded) as asked:
        read_dataset(data, "city", positive="Oslo")
    assert (asked.value.label, asked.value.classes) == ("city", dict(shop["city"].value_counts()))
    dataset = read_dataset(data, " CITY", positive="rome ")
    assert dataset.classes == ("not Rome", "Rome")
    assert dataset.schema.label.values == (("New York", "Paris"), ("Rome",))
    assert (dataset.codes == (shop["city"] == "Rome")).all()


def test_the_positive_class_can_be_picked(shop, csv):
    assert read_dataset(csv(shop), positive="Good").classes == ("bad", "good")
    even = shop.assign(outcome=["genuine", "counterfeit"] * 20)
    assert read_dataset(csv(even)).classes == ("genuine", "counterfeit")


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (range(40), "row numbers"),
        (RANDOM.permutation(40) + 100, "row numbers"),
        (np.arange(40) * 7 + 45_000, "evenly spaced"),
        (RANDOM.integers(10**15, 9 * 10**15, 40), "an ID"),
        ([f"{number:05}" for number in RANDOM.choice(9_999, 40, replace=False)], "an ID"),
        ([f"N-{row}" for row in range(40)], "an ID"),
        ([f"It was seen {row} times" for row in range(40)], "free text"),
        (["2024-01-31", "2024-02-01 10:00", "1/31/24", "31 Jan 2024"] * 10, "dates"),
        ([f"{row}.5 {'kg' if row % 2 else 'lb'}" for row in range(40)], "units differ"),
        ([f"{row}.5K" for row in range(40)], "multiply"),
        (3.5, "only one value"),
        (["same", "Same "] * 20, "only one value"),
        ("", "empty"),
        ("n/a", "empty"),
    ],
)
def test_columns_that_teach_nothing_are_left_out_with_the_reason(shop, csv, values, reason):
    dataset = read_dataset(csv(shop.assign(extra=values)))
    assert list(dataset.features) == ["width", "income", "city"]
    assert reason in dataset.roles[-1].reason
    assert reason in note(dataset, '"extra"')


def test_whole_numbers_are_an_id_only_with_a_sign_of_it(shop, csv):
    numbers = RANDOM.choice(90_000, 40, replace=False)
    dataset = read_dataset(csv(shop.assign(salary=numbers, customerId=numbers, paid=numbers)))
    assert list(dataset.features)[3:] == ["salary", "paid"]


def test_one_sign_of_an_id_earns_only_a_note(shop, csv):
    shop = shop.sample(200, replace=True, random_state=0)
    columns = {
        "salary": np.sort(RANDOM.choice(range(20_000, 99_000), 200, replace=False)),
        "price index": RANDOM.choice(range(1_000, 9_000), 200, replace=False),
        "cell number": RANDOM.choice(range(100, 90_000), 200, replace=False),
    }
    dataset = read_dataset(csv(shop.assign(**columns)[[*columns, *shop]]))
    assert list(dataset.features)[:3] == list(columns)
    assert all(name in note(dataset, "may be an ID") for name in columns)
    ids = {
        "customer number": RANDOM.choice(range(10_000, 90_000), 200, replace=False),
        "serial no": columns["cell number"],
        "visit": np.cumsum(RANDOM.integers(1, 9, 200)),
        "ticket": np.cumsum(RANDOM.integers(90, 110, 200)),
    }
    assert list(read_dataset(csv(shop.assign(**ids))).features) == ["width", "income", "city"]


def test_a_frame_or_an_open_file_reads_like_the_file(shop, csv):
    expected = read_dataset(csv(shop)).digest
    for source in (io.BytesIO(csv(shop)), shop, shop.astype(object).set_axis([7] * 40)):
        assert read_dataset(source).digest == expected
    assert read_dataset(pd.DataFrame(shop.to_numpy())).schema.label.name == "column 4"


def test_other_sources_and_keywords_are_refused(shop, csv):
    for source in (None, 3, [[1, 2]], np.eye(2), io.StringIO("a,b")):
        with pytest.raises(InputError, match="Give a path"):
            read_dataset(source)
    for source in (csv(shop), shop):
        with pytest.raises(InputError, match='"sep"'):
            read_dataset(source, sep=",")


def test_a_dataset_remembers_its_corrections(shop, csv):
    corrections = {"label": "city", "roles": {"width": "ignore"}, "header": True, "skip_lines": 0}
    assert read_dataset(csv(shop), **corrections).read_with == corrections
    assert read_dataset(csv(shop)).read_with == {}


def test_roles_can_be_corrected(shop, csv):
    data = csv(shop.assign(row=range(40), grade=[1, 2, 3, 3] * 10))
    dataset = read_dataset(data, roles={"Row": "number", "grade": "category", "city": "ignore"})
    assert list(dataset.features) == ["width", "income", "row", "grade"]
    assert dataset.features["grade"].cat.categories.tolist() == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("−1.5", -1.5),
        ("(1,200.5)", -1200.5),
        ("1.5-", -1.5),
        ("１．５", 1.5),
        ("$1,200", 1200),
        ("1\u00a0200.5", 1200.5),
        ("45%", 0.45),
        ("38.2 %", 0.382),
        ("(7%)", -0.07),
        ("%5", 0.05),
        ("12,34,567.5", 1234567.5),
    ],
)
def test_other_spellings_of_a_number_are_read_and_noted(shop, csv, text, value):
    data = csv(shop.assign(width=[text, *shop["width"][1:]]))
    dataset = read_dataset(data, encoding="utf-8")
    assert dataset.features["width"].tolist() == [value, *shop["width"][1:]]
    assert "line 2" in note(dataset, "spelt another way")


def test_stray_words_and_infinity_become_gaps(shop, csv):
    frame = shop.assign(width=["oops", "?", *shop["width"][2:]])
    frame.loc[5, "income"] = np.inf
    dataset = read_dataset(csv(frame))
    assert dataset.features.isna().sum().tolist() == [2, 1, 0]
    assert "line 2" in note(dataset, '"oops"')
    assert "line 3" in note(dataset, "1 missing value")
    assert "line 7" in note(dataset, '"inf"')


def test_words_that_are_values_stay_categories(shop, csv):
    extra = {
        "children": ["0", "1", "2", "3+"] * 10,
        "region": ["NA", "EU", "APAC", "EU"] * 10,
        "pain": ["None", "Mild", "NA", "Strong"] * 10,
    }
    features = read_dataset(csv(shop.assign(**extra))).features
    assert features["children"].tolist() == extra["children"]
    assert features["region"].tolist() == extra["region"]
    assert features["pain"].cat.categories.tolist() == ["Mild", "None", "Strong"]


def test_damage_and_giveaways_are_pointed_out_but_long_tails_are_not(shop, csv):
    shop.loc[7, "width"] = 3866
    tail = np.exp(np.linspace(0, 12, 40)).round(1)
    dataset = read_dataset(csv(shop.assign(tail=tail, leak=BAD * 9 + np.arange(40) / 9)))
    assert "3866" in note(dataset, "damaged")
    assert "line 9" in note(dataset, "damaged")
    assert note(dataset, "perfectly").startswith('"leak"')


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda f: f[:19], {}, "only 19 rows"),
        (lambda f: f[["width"]], {}, "only one column"),
        (lambda f: f.assign(outcome="good"), {}, "only one class"),
        (lambda f: f.assign(outcome=["bad"] * 4 + ["good"] * 36), {}, '"bad" has only 4 rows'),
        (lambda f: f.assign(width=1, income=2, city="x"), {}, "No column is left"),
        (lambda f: f, {"label": "colour"}, 'no column "colour"'),
        (lambda f: f, {"positive": "ugly"}, 'no class "ugly"'),
        (lambda f: f, {"roles": {"colour": "ignore"}}, 'no column "colour"'),
        (lambda f: f, {"roles": {"city": "number"}}, "holds no numbers"),
    ],
)
def test_refusals_name_their_cause(shop, csv, change, options, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(csv(change(shop)), **options)


def test_notes_stay_short_and_on_one_line(shop, csv):
    gappy = {f"{i} long\nname " * 30: [None, *RANDOM.normal(size=39)] for i in range(30)}
    notes = read_dataset(csv(shop.assign(**gappy))).notes
    assert len(notes) < 12
    assert all(len(note) < 400 and "\n" not in note for note in notes)


@pytest.mark.parametrize("coding", [(0, 1), (2, 1), (-1, 1), ("b", "a"), (True, False)])
def test_banknotes_are_recognised_by_their_values(notes, csv, coding):
    copy = notes.assign(**{"class": np.array(coding)[notes["class"]]}).iloc[:, [2, 4, 0, 3, 1]]
    dataset = read_dataset(csv(copy.set_axis(list("abcde"), axis=1)))
    assert dataset.schema.banknotes
    assert dataset.features.equals(bundled_dataset().features)
    assert dataset.labels.tolist() == bundled_dataset().labels.tolist()


def test_a_rounded_part_of_the_banknotes_is_recognised(notes, csv):
    part = notes.sample(60, random_state=0).round(2)
    dataset = read_dataset(csv(part, header=False), positive="genuine")
    assert dataset.classes == ("Forged", "Genuine")
    assert (dataset.codes == (part["class"] == 0)).all()


def test_a_copy_that_names_its_classes_is_believed(notes, csv):
    copy = notes.assign(**{"class": np.where(notes["class"], "real", "fake")})
    assert ((read_dataset(csv(copy)).labels == "Forged") == (copy["class"] == "fake")).all()


def test_nothing_else_is_called_banknotes(notes, csv):
    noisy = notes.assign(**(notes.iloc[:, :4] + RANDOM.normal(0, 0.1, (len(notes), 4)).round(4)))
    relabelled = notes.assign(**{"class": RANDOM.permutation(notes["class"])})
    for frame in (noisy, relabelled):
        dataset = read_dataset(csv(frame))
        assert not dataset.schema.banknotes
        assert dataset.classes == ("0", "1")
