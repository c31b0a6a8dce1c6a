import pickle
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from nn import NeuralNetClassifier
from nn.activations import ACTIVATIONS
from nn.defaults import DEFAULTS

ROOT = Path(__file__).parents[2]
SOLVERS = ["lbfgs", "adam", "sgd"]
COUNTS = np.arange(400) % 4
TEXTBOOK = {
    "activation": "tanh",
    "solver": "sgd",
    "learning_rate_init": 0.01,
    "momentum": 0,
    "alpha": 0,
    "max_iter": 1000,
    "batch_size": None,
    "tol": None,
    "random_state": 2,
}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@parametrize_with_checks(
    [NeuralNetClassifier(), NeuralNetClassifier((8,), solver="adam", alpha=0.1, batch_size=32)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": (
            "It asks for more digits than float32 has, and a row is held out with all its weight."
        )
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("hidden", "init", "costs", "right_in_training"),
    [
        ((4,), "small", [0.692975, 0.679420, 0.273820, 0.114029], 1074),
        ((), "zeros", [0.693147, 0.256936, 0.131233, 0.097873], 1069),
    ],
)
def test_textbook_runs_match_the_reference(banknotes, hidden, init, costs, right_in_training):
    X, X_test, y, y_test = train_test_split(*banknotes, test_size=0.2, random_state=42)
    model = NeuralNetClassifier(hidden, init=init, **TEXTBOOK).fit(X, y)
    assert [model.loss_curve_[i] for i in (0, 100, 500, 995)] == pytest.approx(costs, abs=1e-5)
    assert (model.predict(X) == y).sum() == right_in_training
    assert (model.predict(X_test) == y_test).sum() == 265
    assert (model.n_iter_, len(model.loss_curve_), model.stop_reason_) == (1000, 1001, "max_iter")


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 0.5, 1: 4}])
@pytest.mark.parametrize("weights", [None, COUNTS], ids=["plain", "weighted"])
def test_no_hidden_layer_reaches_logistic_regressions_optimum(table, class_weight, weights):
    X, y = table
    ours = NeuralNetClassifier((), alpha=2, tol=None, class_weight=class_weight).fit(X, y, weights)
    theirs = LogisticRegression(C=1 / 2, tol=1e-10, class_weight=class_weight).fit(X, y, weights)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=3e-3)


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_learns_the_digits(solver):
    X, y = load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X / 16, y, random_state=0)
    model = NeuralNetClassifier(solver=solver, alpha=0.1, max_iter=60).fit(X, y)
    assert model.score(X_test, y_test) > 0.93


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_weight_counts_as_that_many_rows(table, solver):
    X, y = table
    model = NeuralNetClassifier(8, "tanh", solver=solver, alpha=1, batch_size=None, max_iter=10)
    model.set_params(class_weight="balanced")
    repeated = model.fit(X.repeat(COUNTS, axis=0), y.repeat(COUNTS)).predict_proba(X)
    np.testing.assert_allclose(model.fit(X, y, COUNTS).predict_proba(X), repeated, atol=1e-4)


def test_the_chosen_penalty_does_not_depend_on_the_weights_unit(noisy):
    plain, heavy = (NeuralNetClassifier().fit(*noisy, np.full(400, each)) for each in (1, 1024))
    assert heavy.alpha_ == 1024 * plain.alpha_
    assert heavy.loss_curve_ == plain.loss_curve_


@pytest.mark.parametrize("weights", [-COUNTS, 0 * COUNTS, COUNTS[1:], np.nan * COUNTS])
def test_bad_sample_weights_are_refused(noisy, weights):
    with pytest.raises(ValueError, match="sample_weight"):
        NeuralNetClassifier().fit(*noisy, weights)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("fitted_first", [0, 3])
def test_partial_fits_of_all_the_rows_add_up_to_a_fit(table, solver, fitted_first):
    whole = NeuralNetClassifier(8, solver=solver, alpha=1, tol=None, max_iter=6).fit(*table)
    model = clone(whole)
    if fitted_first:
        model.set_params(max_iter=fitted_first).fit(*table)
    for _ in range(6 - fitted_first):
        model = pickle.loads(pickle.dumps(model.partial_fit(*table, classes=whole.classes_)))
    np.testing.assert_array_equal(model.network_.parameters, whole.network_.parameters)
    assert (model.n_iter_, model.loss_curve_[-1]) == (6, whole.loss_curve_[-1])


@pytest.mark.parametrize("fitted_first", [False, True])
def test_partial_fit_learns_from_a_stream_of_single_rows(fitted_first):
    X, y = load_iris(return_X_y=True)
    X, y, model = StandardScaler().fit_transform(X), np.array([*"cab"])[y], NeuralNetClassifier()
    if fitted_first:
        model.fit(X[::10], y[::10])
    for row in np.random.default_rng(0).integers(0, 150, 600):
        model.set_params(alpha=1e-4).partial_fit(X[[row]], y[[row]], classes=[*"abc"])
        assert model.stop_reason_ != "diverged"
    assert model.solver_ == "adam"
    assert model.score(X, y) > 0.9


@pytest.mark.parametrize(
    ("parameters", "classes", "message"),
    [
        ({}, None, "first call"),
        ({}, [0, 2], "not among"),
        ({"early_stopping": True}, [0, 1], "early_stopping"),
        ({"class_weight": "balanced"}, [0, 1], "balanced"),
    ],
)
def test_partial_fit_says_what_it_cannot_do(noisy, parameters, classes, message):
    with pytest.raises(ValueError, match=message):
        NeuralNetClassifier(**parameters).partial_fit(*noisy, classes=classes)


# Plain gradient descent on unbounded units really does diverge here, and says so.
@pytest.mark.parametrize(
    ("solver", "activation"),
    sorted(set(product(SOLVERS, ACTIVATIONS)) - {("sgd", "relu"), ("sgd", "identity")}),
)
def test_huge_features_give_finite_costs_and_no_warnings(noisy, solver, activation):
    X, y = noisy[0] * 1e6, noisy[1]
    model = NeuralNetClassifier((5,), activation, solver=solver, alpha=0.1, max_iter=20).fit(X, y)
    assert np.isfinite(model.loss_curve_).all()
    assert np.isfinite(model.predict_proba(X)).all()


def test_it_works_in_a_pipeline_and_a_grid_search():
    X, y = make_moons(200, noise=0.1, random_state=0)
    pipeline = make_pipeline(StandardScaler(), NeuralNetClassifier(alpha=0.01))
    grid = {"neuralnetclassifier__hidden_layer_sizes": [(), (16,)]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(X, np.array(["upper", "lower"])[y])
    assert search.best_estimator_[-1].hidden_layer_sizes == (16,)
    assert search.best_score_ > 0.97


def test_the_signature_takes_its_defaults_from_one_table():
    assert NeuralNetClassifier().get_params() == DEFAULTS


def test_logistic_is_another_name_for_sigmoid(noisy):
    first, second = (
        NeuralNetClassifier(3, name, alpha=1).fit(*noisy) for name in ("logistic", "sigmoid")
    )
    assert first.loss_curve_ == second.loss_curve_
    assert [W.shape for W in first.coefs_] == [(6, 3), (3, 1)]


@pytest.mark.parametrize(
    "parameters",
    [
        {"hidden_layer_sizes": (4, 0)},
        {"hidden_layer_sizes": (2.5,)},
        {"activation": "step"},
        {"solver": "newton"},
        {"alpha": -1},
        {"alpha": float("nan")},
        {"max_iter": "many"},
        {"batch_size": 0},
        {"momentum": 1},
        {"class_weight": {0: -1, 1: 1}},
        {"class_weight": {0: 0, 1: 0}},
        {"class_weight": {0: 1, "one": 2}},
        {"tol": "auto"},
        {"early_stopping": "yes"},
        {"random_state": -1},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(noisy, parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        NeuralNetClassifier(**parameters).fit(*noisy)


@pytest.mark.parametrize("label", [0, 3])
def test_it_needs_two_classes(label):
    with pytest.raises(ValueError, match="one class"):
        NeuralNetClassifier().fit(np.eye(6), [label] * 6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_it_predicts_in_the_precision_of_its_input(noisy, dtype):
    model = NeuralNetClassifier(alpha=1).fit(*noisy)
    assert model.predict_proba(noisy[0].astype(dtype)).dtype == dtype


def test_an_array_after_a_frame_still_gets_the_warning_about_names(noisy):
    X, y = noisy
    model = NeuralNetClassifier(alpha=1).fit(pd.DataFrame(X, columns=list("abcdef")), y)
    with pytest.warns(UserWarning, match="feature names"):
        model.predict(X)


def test_a_pickled_network_still_has_one_set_of_weights(noisy):
    network = pickle.loads(pickle.dumps(NeuralNetClassifier(alpha=1).fit(*noisy))).network_
    assert np.shares_memory(network.weights[0], network.parameters)


def test_predicting_imports_neither_scikit_learn_nor_scipy():
    code = "import sys, nn.network, nn.trace; assert not {'sklearn', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def test_training_needs_no_scikit_learn():
    code = (
        "import sys, nn.fitting; nn.fitting.fit([[0], [1], [2]] * 9, [0, 1, 2] * 9);"
        "assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
