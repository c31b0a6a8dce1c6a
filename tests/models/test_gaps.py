import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, read_dataset, train
from banknote_lab.runs.summary import Summary

ROWS = 3000


@pytest.fixture
def random():
    return np.random.default_rng(0)


def trained_on(random, logits, **columns):
    label = np.where(logits + random.logistic(size=ROWS) > 0, "sold", "kept")
    table = pd.DataFrame({"noise": random.normal(size=ROWS).round(3), **columns, "label": label})
    return train(read_dataset(table, "label", positive="sold")), table


@pytest.mark.parametrize("values", [np.arange(40.5, 60), np.array(["a", "b", "c"], object)])
def test_a_gap_can_be_the_signal(random, values):
    blank = random.random(ROWS) < 0.3
    answer = pd.Series(random.choice(values, ROWS)).mask(blank)
    run, table = trained_on(random, 8 * blank - 4, answer=answer)
    verdicts = run.model.classify(table)
    assert set(verdicts.prediction[blank]) - {""} == {"sold"}
    assert (verdicts.prediction != "").mean() > 0.99


def test_a_new_gap_is_judged_by_the_rest_of_its_row(random):
    size = random.normal(size=ROWS)
    columns = {"metres": size.round(3), "girth": (size + random.normal(0, 0.3, ROWS)).round(3)}
    run, _ = trained_on(random, 6 * size, **columns)
    rows = pd.DataFrame({"noise": 0.0, "metres": np.nan, "girth": [-1.5, 0, 1.5]})
    verdicts = run.model.classify(rows)
    assert verdicts.prediction.tolist() == ["kept", "", "sold"]
    assert verdicts.probability.tolist() == pytest.approx([0, 0.5, 1], abs=0.2)
    assert verdicts.remark.str.startswith("metres is missing").all()


def test_an_unseen_category_that_matters_little_withholds_no_verdict(random):
    size = random.normal(size=ROWS).round(3)
    run, table = trained_on(random, size, size=size, town=random.choice(list("abcd"), ROWS))
    verdicts = run.model.classify(table.assign(town="new"))
    assert (verdicts.prediction != "").mean() > 0.99
    assert verdicts.remark.str.contains("“new”, a category not seen").all()


def test_categories_too_many_to_list_count_as_rare_and_not_as_the_commonest(random):
    city = np.where(random.random(ROWS) < 0.4, "capital", np.arange(ROWS).astype(str) + " town")
    table = pd.DataFrame({"city": city, "label": np.where(city == "capital", "a", "b")})
    table["noise"] = random.normal(size=ROWS).round(3)
    run = train(read_dataset(table, "label", roles={"city": "category"}), Settings(split="random"))
    verdicts = run.model.classify(table)
    assert (verdicts.prediction == table.label).mean() > 0.99
    assert not verdicts.remark.str.contains("city").any()


@pytest.mark.parametrize("early_values", [0, 2])
@pytest.mark.parametrize("settings", [Settings(), Settings(layers=(8,))])
def test_a_number_first_recorded_after_the_training_rows_plays_no_part(settings, early_values):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        random.normal([0, 0, 5000], [1, 1, 900], (500, 3)), columns=["a", "b", "c"]
    )
    frame.loc[early_values:399, "c"] = np.nan
    frame = frame.assign(date=pd.date_range("2020-01-01", periods=500), label=frame["a"] > 0)
    run = train(read_dataset(frame), settings.changed(split="time"))
    assert run.test.accuracy > 0.9
    assert run.withheld[0] == 0
    assert 'Left out "c": too few training rows have a value.' in Summary.of(run).caveats


def test_a_number_that_never_varied_in_training_moves_no_probability(random):
    frame = pd.DataFrame({"a": random.normal(size=300), "fee": [0] * 240 + [25] * 60})
    frame = frame.assign(date=pd.date_range("2020-01-01", periods=300), label=frame["a"] > 0)
    model = train(read_dataset(frame), Settings(split="time")).model
    np.testing.assert_allclose(model.predict_proba(frame), model.predict_proba(frame.assign(fee=0)))
