from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from banknote_lab import Model, Settings, read_dataset, train
from banknote_lab.analysis.attributing import Attribution
from banknote_lab.analysis.explaining import shapley
from banknote_lab.analysis.scoring import score_table
from banknote_lab.progress import Progress, Stopped
from banknote_lab.tables.export import to_csv

COLUMNS = ["reason_1", "reason_2", "reason_3"]
QUICK = Settings(epochs=20, penalty=1, solver="adam", layers=(6,), members=1, bins=0)


def reasons_of(model, rows):
    return score_table(model, pd.DataFrame(rows), reasons=True).table[COLUMNS].to_numpy().tolist()


def loan(**changes):
    return {"income": 50, "debt": 20, "shoe size": 41, "housing": "own"} | changes


def test_reasons_name_the_value_and_the_side_that_it_takes(loans_run):
    model = Model.from_json(loans_run.model.to_json())
    risky, safe = reasons_of(model, [loan(debt=36, income=60), loan(income=75, housing="rent")])
    assert risky[:2] == ["For Yes: debt is 36 (high)", "Against Yes: income is 60 (high)"]
    assert safe[:2] == ["For No: income is 75 (high)", "Against No: housing is rent"]


def test_the_side_is_that_of_the_verdict_at_its_threshold(loans_run):
    [[first, *_]] = reasons_of(loans_run.model.with_threshold(1e-12), [loan(debt=10)])
    assert first == "Against Yes: debt is 10 (low)"


def test_a_row_without_a_verdict_has_no_reasons(loans_run):
    rows = [loan(debt=9000), dict.fromkeys(loan())]
    assert reasons_of(loans_run.model, rows) == [["", "", ""]] * 2


def test_a_gap_is_a_reason_only_if_the_model_learned_from_gaps():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 2)), columns=["asked", "other"])
    table["label"] = np.where(table.index < 150, "refused", "answered")
    table.loc[:149, "asked"] = np.nan
    model = train(read_dataset(table)).model
    learned, never_seen = reasons_of(model, {"asked": [np.nan, 0.5], "other": [0, np.nan]})
    assert learned[0] == "For refused: asked is missing"
    assert never_seen == ["For answered: asked is 0.5", "", ""]


@pytest.mark.parametrize("table", ["loans", "plants"])
@pytest.mark.parametrize(
    "changes",
    [
        {"layers": (), "scaling": "none", "solver": "lbfgs"},
        {"activation": "tanh", "terms": ("x2", "xy", "siny")},
        {"activation": "sigmoid", "layers": (4, 3)},
        {"layers": (6, 6), "members": 3, "bins": 8},
    ],
    ids=str,
)
def test_pushes_add_up_to_the_probability_less_a_constant(request, table, changes):
    run = train(request.getfixturevalue(table), QUICK.changed(**changes))
    values = run.values(run.split.test)
    values = values[~run.model.encoder.unknown(values).any(axis=1)]
    pushes = Attribution(run.model).pushes(values, np.ones(len(values), int))
    assert np.ptp(run.model.chances(values)[:, 1] - pushes.sum(axis=1)) < 1e-4


@pytest.mark.parametrize("name", ["recommended", "loans_run", "plants_run"])
def test_pushes_agree_with_shapley_values(request, name):
    run = request.getfixturevalue(name)
    values = run.values(run.split.test[:40])
    exact = np.array([shapley(run, row).pushes for row in values])
    classes = run.task.quoted_class(run.model.chances(values))
    quick = Attribution(run.model).pushes(values, classes)
    assert (np.abs(exact).argmax(axis=1) == np.abs(quick).argmax(axis=1)).mean() >= 0.7
    assert np.corrcoef(exact.ravel(), quick.ravel())[0, 1] > 0.9


def test_a_rows_reasons_do_not_depend_on_the_other_rows(plants_run):
    rows = plants_run.dataset.features
    among_many = reasons_of(plants_run.model, pd.concat([rows] * 12))
    assert among_many[-30:] == reasons_of(plants_run.model, rows.tail(30))


def test_reasons_stay_text_in_a_spreadsheet():
    table = pd.DataFrame({"=cmd()": ["@a;=1", "+b"] * 30, "label": ["=x", "=y"] * 30})
    model = train(read_dataset(table, "label"), Settings(split="random")).model
    written = to_csv(score_table(model, table.head(1), reasons=True).table[COLUMNS])
    assert written.splitlines()[1] == b'"For =x: =cmd() is @a;=1",,'


def test_reasons_report_progress_and_obey_stop(loans_run):
    class Impatient(Progress):
        def keep_going(self):
            return self.activity != "Finding the reasons"

    score_table(loans_run.model, loans_run.dataset.features, Impatient())
    with pytest.raises(Stopped):
        score_table(loans_run.model, loans_run.dataset.features, Impatient(), reasons=True)


def test_a_version_1_model_gives_reasons_too():
    model = Model.load(Path(__file__).parents[1] / "stored/model-v1.json")
    [[first, *_]] = reasons_of(model, [loan(debt=36, **{"shoe size": np.nan})])
    assert first == "For defaulted = Yes: debt is 36 (high)"
