import numpy as np
import pytest
from sklearn.datasets import make_classification, make_moons
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from banknote_lab.tables.bundled import bundled_dataset
from nn import NeuralNetClassifier


def held_out_accuracy(X, y, seed=42, **parameters):
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, random_state=seed, stratify=y)
    model = make_pipeline(StandardScaler(), NeuralNetClassifier(**parameters))
    return model.fit(X, y).score(X_test, y_test)


def test_the_defaults_get_the_banknotes_right(banknotes):
    assert held_out_accuracy(*banknotes) == 1
    assert np.mean([held_out_accuracy(*banknotes, seed) for seed in range(20)]) >= 0.998


@pytest.mark.parametrize("name", ["moons", "circles", "xor", "spiral"])
def test_the_defaults_solve_each_shape(name):
    shape = bundled_dataset(name)
    assert held_out_accuracy(shape.features, shape.codes) >= 0.98


@pytest.mark.parametrize(("units", "activation"), [(4, "tanh"), (16, "sigmoid")])
def test_strong_trial_penalties_do_not_trap_a_network_on_a_straight_line(units, activation):
    moons = bundled_dataset("moons")
    parameters = {"hidden_layer_sizes": units, "activation": activation}
    assert held_out_accuracy(moons.features, moons.codes, **parameters) >= 0.98


def test_a_clean_table_gets_a_weak_penalty():
    X, y = make_moons(500, noise=0.05, random_state=0)
    assert NeuralNetClassifier().fit(scale(X), y).alpha_ <= 0.1


def test_a_noisy_table_gets_a_strong_penalty_and_gains_by_it():
    X, y = make_classification(2500, 40, flip_y=0.3, random_state=0)
    chosen, weak = (NeuralNetClassifier(alpha=a).fit(X[:500], y[:500]) for a in ("auto", 0.1))
    assert chosen.alpha_ >= 8
    losses = [log_loss(y[500:], model.predict_proba(X[500:])) for model in (chosen, weak)]
    assert losses[0] < losses[1] / 2


def test_four_rows_are_enough_for_exclusive_or():
    X, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [0, 1, 1, 0]
    assert NeuralNetClassifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("positives", [1, 2, 3])
def test_a_very_rare_class_does_not_break_the_search(noisy, positives):
    model = NeuralNetClassifier().fit(noisy[0], np.arange(400) < positives)
    assert model.loss_curve_[-1] < 0.1


def test_a_large_table_goes_to_adam_in_batches():
    X, y = make_moons(25_000, noise=0.1, random_state=0)
    model = NeuralNetClassifier(max_iter=5).fit(scale(X), y)
    assert (model.solver_, model.batch_size_) == ("adam", 25_000 // 128)
    assert model.score(scale(X), y) > 0.99
