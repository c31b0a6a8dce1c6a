from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from banknote_lab import Settings, bundled_dataset, train, tune
from banknote_lab.analysis.crossvalidation import OURS, CrossValidation, cross_validate
from banknote_lab.analysis.sweeping import SWEEPS, sweep_settings
from banknote_lab.analysis.tuning import search
from banknote_lab.progress import Progress
from banknote_lab.runs.splits import sample_rows, split_rows


def test_changing_the_test_rows_changes_nothing_in_the_search(loans):
    settings = Settings(stratify=False)  # A stratified split would itself move with the labels.
    test = split_rows(loans, settings).test
    features, labels = loans.features.copy(), loans.labels.copy()
    features.loc[test, ["income", "debt"]] = -1e6
    labels.iloc[test] = loans.classes[1]
    altered = replace(loans, features=features, labels=labels)
    first, second = (search(dataset, settings, Progress()) for dataset in (loans, altered))
    pd.testing.assert_frame_equal(first.table(), second.table(), check_exact=True)


def test_the_winner_heads_a_table_of_scores_on_the_same_folds(loans):
    own = Settings(layers=(3,), solver="adam", epochs=5)
    found = search(loans, own, Progress())
    assert {len(trial.losses) for trial in found.trials} == {5}
    assert found.table()["Log loss"].is_monotonic_increasing
    assert own in [trial.settings for trial in found.trials[1:]]


def test_tuning_rescues_poor_settings_and_keeps_the_split():
    circles, poor = bundled_dataset("circles"), Settings(layers=(), split_seed=7)
    tuned = tune(circles, poor)
    assert tuned.split == poor.split
    assert train(circles, tuned).test.accuracy > 0.97 > 0.7 > train(circles, poor).test.accuracy


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_a_stopped_search_keeps_what_it_has_scored(loans, share):
    class StopEarly(Progress):
        def keep_going(self):
            return self.fraction < share

    found = search(loans, Settings(), StopEarly())
    assert {len(trial.losses) for trial in found.trials} == {1}
    assert len(found.trials) >= 3


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_cross_validation_sets_the_network_beside_its_peers(loans):
    summary = cross_validate(loans, Settings(), Progress()).summary("AUC").set_index("Model")
    assert summary.loc["Majority class"].tolist() == [0.5, 0, "worse"]
    # The loans' risk is a straight line, which nothing can fit better than this peer.
    assert summary.loc[OURS, "AUC"] > summary.loc["Logistic regression", "AUC"] - 0.02
    assert summary.loc[OURS, "AUC"] > 0.88


def test_a_lower_log_loss_is_the_better_one():
    ours = np.array([0.30, 0.34, 0.28, 0.31, 0.33])
    wobble = np.array([0.02, -0.03, 0.01, -0.02, 0.01])
    scores = pd.DataFrame({OURS: ours, "clear": ours - 0.1 + wobble, "unclear": ours + wobble})
    summary = CrossValidation({"Log loss": scores}, 5, 100, 100).summary("Log loss")
    assert summary["Against this network"].tolist() == ["", "better", "within the noise"]


@pytest.mark.parametrize("name", SWEEPS)
def test_a_sweep_moves_one_setting_that_matters(recommended, name):
    first, *others = sweep_settings(recommended.resolved, name)
    assert [first.differences(other) for other in others] == [[name]] * len(others)
    assert name not in first.ignored


def test_a_sample_keeps_a_very_rare_class():
    positive = np.arange(100_000) < 7
    sample = sample_rows(np.arange(100_000), positive, 1000)
    assert (len(set(sample)), positive[sample].sum()) == (1000, 7)
