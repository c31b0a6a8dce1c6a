import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from banknote_lab.models import phrases
from banknote_lab.models.metrics import Curve, Tally, calibration


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.9])
def test_two_class_scores_equal_scikit_learns(loans_run, threshold):
    rows = loans_run.split.test
    labels, called = loans_run.dataset.codes[rows], loans_run.chances[rows, 1] > threshold
    tally, moved = loans_run.tally(rows, threshold), loans_run.with_threshold(threshold)
    expected = metrics.precision_recall_fscore_support(labels, called, average="binary")[:3]
    assert (tally.precision, tally.recall, tally.f1) == pytest.approx(expected)
    assert moved.test == tally
    assert sorted(moved.mistaken_rows) == sorted(rows[labels != called])


def test_many_class_scores_equal_scikit_learns(plants_run):
    run, rows = plants_run, plants_run.split.test
    labels, chances = run.dataset.codes[rows], run.chances[rows]
    called, tally = chances.argmax(axis=1), run.test
    assert np.array_equal(tally.matrix, metrics.confusion_matrix(labels, called))
    expected = metrics.precision_recall_fscore_support(labels, called, average="macro")[:3]
    assert (tally.precision, tally.recall, tally.f1) == pytest.approx(expected)
    assert tally.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(labels, called))
    assert run.ranking.auc == pytest.approx(
        metrics.roc_auc_score(labels, chances, multi_class="ovr")
    )
    assert run.ranking.log_loss == pytest.approx(metrics.log_loss(labels, chances))
    assert len(run.mistaken_rows) == tally.total - tally.correct > 0


@pytest.mark.parametrize("decimals", [1, 8])
def test_a_curve_equals_scikit_learns_with_and_without_ties(decimals):
    random = np.random.default_rng(0)
    probability = random.random(500).round(decimals)
    labels = random.random(500) < probability**3
    curve = Curve.of(labels, probability)
    assert curve.auc == pytest.approx(metrics.roc_auc_score(labels, probability))
    expected = metrics.average_precision_score(labels, probability)
    assert curve.average_precision == pytest.approx(expected)


def test_the_top_share_holds_what_it_holds():
    curve = Curve.of(np.array([1, 0, 1, 0, 0, 0, 0, 0, 1, 1], bool), np.linspace(0.9, 0.1, 10))
    assert [curve.recall_in_top(share) for share in (0.1, 0.3, 1)] == [0.25, 0.5, 1]


@pytest.mark.parametrize("correct", [0, 265, 275])
def test_the_interval_is_wilsons(correct):
    expected = binomtest(correct, 275).proportion_ci(method="wilson")
    assert Tally(((correct, 275 - correct), (0, 0))).interval == pytest.approx(expected, abs=1e-7)


def test_rows_in_groups_count_as_the_tests_that_they_are_worth():
    expected = binomtest(80, 100).proportion_ci(method="wilson")
    assert Tally(((480, 120), (0, 0)), independent=100).interval == pytest.approx(expected)


def test_calibration_equals_scikit_learns(loans_run):
    labels, probability = loans_run.dataset.codes == 1, loans_run.chances[:, 1]
    observed, claimed = calibration_curve(labels, probability, n_bins=10)
    np.testing.assert_allclose(calibration(labels, probability)[:2], (claimed, observed))


def test_one_class_has_a_loss_but_no_auc(recommended):
    ranking = recommended.task.rank(np.array([0, 0]), np.full((2, 2), 0.5))
    assert np.isnan(ranking.auc)
    assert ranking.log_loss == pytest.approx(np.log(2))


def test_nothing_short_of_certain_reads_as_certain():
    assert [phrases.chance(p) for p in (0, 0.99996, 1)] == ["under 0.01%", *["over 99.99%"] * 2]
    assert [phrases.percent(share) for share in (0.99996, 1)] == ["99.9%", "100.0%"]


def test_ordinary_amounts_have_no_exponent():
    amounts = [phrases.amount(number, 3) for number in (8e5, -4321.5, 0.25, 1e20)]
    assert amounts == ["800,000", "-4321.5", "0.25", "1e+20"]
