import hashlib
from dataclasses import replace

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from banknote_lab import InputError, Settings, bundled_dataset, train
from banknote_lab.progress import Progress, Stopped
from banknote_lab.runs.diagnosis import diagnose
from banknote_lab.runs.forecast import is_quick
from banknote_lab.runs.run import run_key
from banknote_lab.tables.bundled import BUNDLED


def test_the_bundled_banknotes_are_ucis(banknotes):
    table = np.column_stack([banknotes.features, banknotes.codes]).astype("<f8", order="C")
    digest = "87d26d560b7ebb9c7327612d1f66962b8e7d08e34c2ac91f85d507974cecae26"
    assert hashlib.sha256(table.tobytes()).hexdigest() == digest


def test_recommended_gets_every_test_note_right(recommended):
    assert (recommended.test.correct, recommended.test.total) == (275, 275)
    assert diagnose(recommended) is None


def test_over_twenty_splits_it_is_right_and_seldom_withholds_a_verdict(banknotes):
    runs = [train(banknotes, Settings(split_seed=seed)) for seed in range(20)]
    assert np.mean([run.test.accuracy for run in runs]) >= 0.998
    assert max(run.withheld[0] for run in runs) / 275 < 0.01


@pytest.mark.parametrize("name", BUNDLED)
def test_each_bundled_table_opens_quickly_with_settings_that_solve_it(name):
    dataset, settings = bundled_dataset(name), Settings()
    assert is_quick(dataset, settings)
    assert train(dataset, settings).test.accuracy >= (0.9 if name == "iris" else 0.95)


def test_six_textbook_test_rows_have_a_twin(textbook):
    assert len(textbook.untwinned_rows) == 275 - 6


@pytest.mark.parametrize("settings", [Settings(), Settings(solver="adam", early_stopping=True)])
def test_the_test_rows_steer_nothing(loans, settings):
    run = train(loans, settings)
    features = loans.features.copy()
    features.loc[run.split.test, ["income", "debt"]] *= 100
    features["housing"] = features["housing"].cat.add_categories("castle")
    features.loc[run.split.test, "housing"] = "castle"
    other = train(replace(loans, features=features), settings)
    assert other.trained.to_json() == run.trained.to_json()


@pytest.mark.parametrize(
    "scaling, scaler", [("standard", StandardScaler), ("minmax", MinMaxScaler)]
)
def test_filling_and_scaling_equal_scikit_learns(loans, scaling, scaler):
    numbers = ("income", "debt", "shoe size")
    run = train(loans, Settings(features=numbers, scaling=scaling, epochs=2, bins=0))
    table = loans.features[list(numbers)]
    theirs = make_pipeline(SimpleImputer(strategy="median"), scaler())
    expected = theirs.fit(table.iloc[run.split.train]).transform(table)
    encoder = run.model.encoder
    expected = np.insert(expected, 1, table.income.isna(), axis=1)
    np.testing.assert_allclose(encoder.encode(encoder.values(table)), expected, atol=1e-12)


def test_a_few_wild_values_do_not_flatten_the_rest(banknotes, recommended):
    features = banknotes.features.copy()
    features.loc[recommended.split.train[:2], "variance"] = 999_999
    assert train(replace(banknotes, features=features)).test.accuracy > 0.99


def test_rare_categories_share_one_input(loans_run):
    housing = loans_run.model.encoder.inputs[-1]
    assert sorted(housing.categories) == ["family", "own", "rent"]
    assert len(housing.rare) >= 2
    assert housing.choices[3:] == ("(rare)", "(missing)")


def test_a_stopped_run_carries_settings_that_repeat_it(banknotes):
    class StopAtEpoch7(Progress):
        def keep_going(self):
            return len(self.curves[0]) <= 7

    stopped = train(banknotes, Settings(solver="adam"), StopAtEpoch7())
    assert stopped.settings.epochs == 7
    np.testing.assert_array_equal(train(banknotes, stopped.settings).chances, stopped.chances)


def test_the_key_follows_one_cell_but_not_names(loans):
    features = loans.features.copy()
    features.loc[300, "debt"] += 0.1
    renamed = replace(loans, name="x", labels=loans.labels.cat.rename_categories(["a", "b"]))
    key = run_key(loans, Settings())
    assert run_key(renamed, Settings()) == key
    assert run_key(replace(loans, features=features), Settings()) != key
    assert run_key(loans, Settings(seed=1)) != key


@pytest.mark.parametrize(
    "values, message",
    [
        ({"epochs": 0}, "Epochs cannot be 0"),
        ({"learning_rate": float("nan")}, "Learning rate cannot be nan"),
        ({"layers": (513,)}, "less than or equal to 512"),
        ({"rate": 1}, "no setting called rate"),
        ({"features": ("colour",)}, "no feature called colour"),
        ({"layers": (512, 512, 512)}, "the limit is 500,000"),
    ],
)
def test_bad_settings_are_named(banknotes, values, message):
    with pytest.raises(InputError, match=message):
        train(banknotes, Settings(**values))


@pytest.mark.parametrize(
    "changes",
    [{"epochs": 100_000}, {"layers": (512, 512)}, {"solver": "sgd", "batch_size": 1}],
)
def test_heavy_settings_are_not_quick(banknotes, changes):
    assert not is_quick(banknotes, Settings(**changes))


@pytest.mark.parametrize(
    "settings", [Settings(), Settings(members=2, solver="adam"), Settings().plain]
)
def test_a_stop_before_the_first_epoch_leaves_no_run(loans, settings):
    progress = Progress()
    progress.stop()
    with pytest.raises(Stopped):
        train(loans, settings, progress)
