from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from banknote_lab import InputError, Settings, read_dataset, train
from banknote_lab.models.metrics import Curve
from banknote_lab.progress import Progress
from banknote_lab.runs import thresholds
from banknote_lab.runs.summary import Summary


def rare_table(strength):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(6000, 3)).round(3), columns=["a", "b", "c"])
    bad = strength * table.a - 3.5 + random.logistic(size=6000) > 0
    return read_dataset(table.assign(label=np.where(bad, "bad", "good")))


@pytest.fixture(scope="module")
def rare_run():
    return train(rare_table(1))


def test_a_rare_class_is_looked_for_and_the_result_leads_with_it(rare_run):
    assert rare_run.tally(rare_run.split.test, 0.5).recall < 0.05 < 0.15 < rare_run.test.recall
    summary = Summary.of(rare_run)
    assert "held-out training rows" in summary.threshold
    assert summary.headline[0][:2] == (
        "Found",
        f"{rare_run.test.found} of {rare_run.test.positives}",
    )
    assert rare_run.model.threshold == rare_run.model.scorecard.threshold < 0.5


def test_the_test_rows_play_no_part_in_the_threshold(rare_run):
    features = rare_run.dataset.features.copy()
    features.loc[rare_run.split.test, "a"] *= -1
    other = train(replace(rare_run.dataset, features=features))
    assert other.model.threshold == rare_run.model.threshold


def test_without_a_rare_class_or_a_signal_the_threshold_stays(recommended):
    for run in (recommended, train(rare_table(0))):
        assert (run.model.threshold, Summary.of(run).threshold) == (0.5, "")


@pytest.mark.parametrize("recall", [0.5, 0.9])
def test_a_recall_that_is_asked_for_holds_on_new_rows(loans_run, rare_run, recall):
    for run in (loans_run, rare_run):
        choice = thresholds.for_recall(thresholds.held_out_curve(run, Progress()), recall)
        assert run.with_threshold(choice.threshold).test.recall == pytest.approx(recall, abs=0.15)


def test_the_threshold_for_a_cost_undoes_class_weights(loans):
    plain, weighted = (
        train(loans, Settings(layers=(), penalty=0, class_weight=weight))
        for weight in ("none", "balanced")
    )
    assert thresholds.for_cost(plain, 9).threshold == 0.1
    called = plain.chances[:, 1] > 0.25
    corrected = weighted.chances[:, 1] > thresholds.for_cost(weighted, 3).threshold
    uncorrected = weighted.chances[:, 1] > 0.25
    assert (called != corrected).mean() < 0.02 < 0.05 < (called != uncorrected).mean()


def test_many_classes_have_no_threshold(plants_run):
    assert plants_run.model.threshold is None
    with pytest.raises(InputError, match="needs two classes"):
        plants_run.with_threshold(0.3)


def test_a_rare_class_is_looked_for_in_a_split_in_time():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(1500, 5)), columns=list("abcde"))
    frame["date"] = pd.date_range("2020-01-01", periods=1500)
    frame["label"] = random.random(1500) < 1 / (1 + np.exp(4.3 - 1.5 * frame["a"]))
    run = train(read_dataset(frame), Settings(split="time"))
    assert run.task.threshold < 0.3
    assert run.test.found > 0


def test_a_recall_that_needs_an_alarm_on_every_row_says_so():
    curve = Curve.of(np.array([True, False, True, False]), np.array([0.6, 0.2, 0.2, 0.2]))
    assert thresholds.for_recall(curve, 0.5).reason.startswith("which found 50%")
    assert "an alarm on every row" in thresholds.for_recall(curve, 0.9).reason
