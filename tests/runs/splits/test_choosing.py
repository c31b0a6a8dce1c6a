import numpy as np
import pandas as pd
import pytest

from banknote_lab import InputError, Settings, bundled_dataset, read_dataset
from banknote_lab.paths import APP_FOLDER
from banknote_lab.runs.splits import DateOrderNeeded, split_columns, split_rows
from banknote_lab.tables.bundled import BUNDLED

AUTO, RANDOM = Settings(), Settings(split="random")
DAYS = pd.date_range("2020-01-01", periods=600)


def divisions(split):
    """The test split, and every division that training makes of its own rows."""
    inner = [*split.splitter.folds(5, 0), *(split.splitter.hold_out(0.2, 0, n) for n in range(3))]
    return [(split.train, split.test)] + [(split.train[a], split.train[b]) for a, b in inner]


def assert_together(split, *owners):
    for rest, held in divisions(split):
        assert len(held)
        assert not any(set(each[rest]) & set(each[held]) for each in map(np.asarray, owners))


def drifting(table, seed=0):
    chance = np.linspace(0.15, 0.75, len(table))
    later = np.random.default_rng(seed).random(len(table)) < chance
    return table.assign(label=np.where(later, "a", "b"))


@pytest.mark.parametrize("seed", range(12))
def test_no_id_and_no_copy_crosses_a_split_or_fold(noise, dataset_of, seed):
    random = np.random.default_rng(seed)
    rows = np.append(np.arange(400), random.integers(0, 400, 60 * (seed % 2)))
    patients = random.integers(0, 300, len(rows))
    split = split_rows(
        dataset_of(noise(400, seed).iloc[rows], {"row": range(len(rows)), "patient_id": patients}),
        Settings(split_seed=seed, stratify=seed % 3 > 0),
    )
    assert_together(split, patients, rows)
    assert sorted([*split.train, *split.test]) == list(range(len(rows)))
    assert split.sentence == (
        f"Tested on {len(set(patients[split.test]))} patients that training never saw "
        f'({len(split.test)} rows), since "patient_id" repeats.'
    )


@pytest.mark.parametrize("seed", range(12))
def test_no_training_row_is_later_than_a_test_row(noise, dataset_of, seed):
    random = np.random.default_rng(seed)
    days, rows = DAYS[np.sort(random.integers(0, 40 * seed + 30, 600))], random.permutation(600)
    table, days = drifting(noise(600, seed), seed).iloc[rows], days[rows]
    split = split_rows(dataset_of(table, dates={"day": days.strftime("%d %b %Y")}), AUTO)
    assert (split.kind, split.column) == ("time", "day")
    assert all(days[rest].max() < days[held].min() for rest, held in divisions(split))
    assert f"latest {len(split.test)} rows, from {days[split.test].min():%d %b %Y} on" in (
        split.sentence
    )
    assert not set(split.groups[split.train]) & set(split.groups[split.test])


@pytest.mark.parametrize("rare", [5, 30])
def test_an_oversampled_class_stays_together(noise, dataset_of, rare):
    table = noise(500).assign(label=np.where(np.arange(500) < rare, "rare", "usual"))
    rows = np.append(np.arange(500), np.random.default_rng(0).integers(0, rare, 450))
    split = split_rows(dataset_of(table.iloc[rows]), AUTO)
    assert (split.kind, split.column) == ("group", None)
    assert_together(split, rows)


def test_copies_are_found_beside_a_row_number_that_is_a_feature(noise):
    table = pd.concat([noise(200)] * 3, ignore_index=True).assign(n=np.arange(600) * 7 % 601)
    split = split_rows(read_dataset(table, "label", roles={"n": "number"}), AUTO)
    assert_together(split, np.arange(600) % 200)


@pytest.mark.parametrize(("columns", "levels"), [(1, 90), (3, 2), (12, 2), (3, 10), (2, 70)])
@pytest.mark.parametrize("likeness", [0, 2])
def test_rows_alike_by_chance_are_no_copies(dataset_of, columns, levels, likeness):
    for seed in range(4):
        random = np.random.default_rng(seed)
        values = random.normal(size=(1500, columns)) + likeness * random.normal(size=(1500, 1))
        table = pd.DataFrame(values).rank(pct=True).mul(levels).apply(np.ceil).add_prefix("x")
        table["label"] = np.where(table.x0 > levels / 2, "a", "b")
        assert split_rows(dataset_of(table), AUTO).kind == "random"


def test_a_commonplace_row_is_on_both_sides_of_a_table_with_copies(noise, dataset_of):
    table = pd.concat([noise(200)] * 2 + [noise(300).assign(x0=0, x1=0, x2=0, x3=0, label="a")])
    split = split_rows(dataset_of(table), AUTO)
    assert split.kind == "group"
    assert 45 < (split.test >= 400).sum() < 75


def test_the_bundled_tables_and_the_banknote_file_keep_their_splits():
    for dataset in [*map(bundled_dataset, BUNDLED), read_dataset(APP_FOLDER / "data/banknote.csv")]:
        assert np.array_equal(split_rows(dataset, AUTO).test, split_rows(dataset, RANDOM).test)


def test_a_date_that_does_not_matter_leaves_the_split_random(noise, dataset_of):
    for seed in range(20):
        # Sorted by class, as files often are, with many rows to a day.
        table = noise(600, seed).sort_values("label")
        days = np.random.default_rng(seed).choice(DAYS[: 5 + 30 * seed], 600)
        split = split_rows(dataset_of(table, dates={"day": days}), AUTO)
        assert split.sentence.endswith('at random, since the rows do not change with "day".')


def test_a_birth_date_is_no_time_of_the_row(noise, dataset_of):
    dataset = dataset_of(drifting(noise(600)), dates={"DateOfBirth": DAYS})
    assert split_rows(dataset, AUTO).kind == "random"


def test_features_that_wander_or_turn_their_meaning_matter_too(noise, dataset_of):
    table = noise(600)
    turned = np.where((table.x0 > 0) == (table.index < 300), "a", "b")
    for changed in (table.assign(x1=table.x1.cumsum()), table.assign(label=turned)):
        assert split_rows(dataset_of(changed, dates={"day": DAYS}), AUTO).kind == "time"


def test_of_ids_and_dates_the_one_that_tells_the_class_is_taken(noise, dataset_of):
    table, patients, rooms = noise(600), np.arange(600) // 6, np.arange(600) % 97
    visits = table.assign(label=table.label.to_numpy()[patients])
    both = dataset_of(visits, {"room_id": rooms, "patient_id": patients}, {"day": DAYS})
    assert split_rows(both, AUTO).column == "patient_id"
    dated = dataset_of(drifting(table), {"room_id": rooms}, {"day": DAYS})
    assert split_rows(dated, AUTO).column == "day"


def test_a_later_copy_of_a_training_row_is_not_tested(noise, dataset_of):
    rows = np.append(np.arange(560), np.arange(40))
    split = split_rows(dataset_of(drifting(noise(560)).iloc[rows], dates={"day": DAYS}), AUTO)
    assert split.test.tolist() == list(range(480, 560))
    assert "40 rows left out" in split.sentence


def test_day_and_month_are_a_question_only_where_the_answer_counts(noise, dataset_of):
    days = DAYS[(DAYS.day <= 12) & (DAYS.year == 2020)].repeat(4)
    dates = {"day": days.strftime("%d/%m/%Y")}
    assert split_rows(dataset_of(noise(576), dates=dates), AUTO).kind == "random"
    dataset = dataset_of(drifting(noise(576)), dates=dates)
    with pytest.raises(DateOrderNeeded) as question:
        split_rows(dataset, AUTO)
    assert (question.value.column, question.value.value) == ("day", "02/01/2020")
    split = split_rows(dataset, Settings(date_order="day-first"))
    assert days[split.train].max() < days[split.test].min()
    assert split.resolved == {"split": "time", "split_column": "day", "date_order": "day-first"}


@pytest.mark.parametrize(
    ("kind", "cells", "reason"),
    [
        ("group", np.arange(600) % 2, "only 2 groups"),
        ("group", np.minimum(np.arange(600) // 100, 3), "all test rows would be"),
        ("group", np.where(np.arange(600) % 3, np.arange(600) // 6, np.nan), "200 of 600 rows"),
        ("time", DAYS, 'all test rows would be "b"'),
        ("time", DAYS.where(np.arange(600) % 2 > 0), "300 of 600 rows have no date"),
    ],
)
def test_a_split_that_cannot_work_falls_back_or_is_refused(noise, dataset_of, kind, cells, reason):
    table = noise(600).assign(label=np.repeat(["a", "b"], 300))
    dataset = dataset_of(table, **{"ids" if kind == "group" else "dates": {"c": cells}})
    split = split_rows(dataset, AUTO)
    assert split.kind == "random"
    assert reason in split.sentence
    with pytest.raises(InputError, match=reason):
        split_rows(dataset, Settings(split=kind, split_column="c"))


def test_a_few_gaps_and_stray_spaces_let_nothing_leak(noise, dataset_of):
    patients = np.arange(600) // 6
    cells = [f"P{n}{' ' * (row % 2)}" if row % 50 else "" for row, n in enumerate(patients)]
    split = split_rows(dataset_of(noise(600), {"id": cells}), AUTO)
    assert_together(split, np.where(np.arange(600) % 50, patients, -1 - np.arange(600)))
    dataset = dataset_of(drifting(noise(600)), dates={"day": DAYS.where(np.arange(600) < 595)})
    assert "5 rows without a date went to training" in split_rows(dataset, AUTO).sentence


def test_a_feature_can_be_the_column_and_the_resolved_values_repeat_the_split(noise, dataset_of):
    sites, years = np.array(list("pqrstuv"))[np.arange(600) % 7], 2010 + np.arange(600) % 10
    dataset = dataset_of(noise(600).assign(site=sites, year=years), {"id": np.arange(600) // 2})
    assert split_columns(dataset) == {
        "group": ["id", "site", "year"],
        "time": ["year", "x0", "x1", "x2", "x3"],
    }
    assert_together(split_rows(dataset, Settings(split="group", split_column="site")), sites)
    split = split_rows(dataset, Settings(split="time", split_column="year"))
    assert set(years[split.test]) == {2018, 2019}
    for each in (dataset, dataset_of(noise(600)), dataset_of(pd.concat([noise(200)] * 3))):
        split = split_rows(each, AUTO)
        assert np.array_equal(split_rows(each, Settings(**split.resolved)).test, split.test)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"split": "group"}, "no ID that repeats"),
        ({"split": "time"}, "no date column"),
        ({"split": "time", "split_column": "label"}, 'no ID, date or feature "label"'),
    ],
)
def test_a_split_needs_its_column(banknotes, values, reason):
    with pytest.raises(InputError, match=reason):
        split_rows(banknotes, Settings(**values))
