import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.special import expit, log_expit, log_softmax, softmax

from nn.network import Network, weight_count

FUNCTIONS = {
    "identity": lambda Z: Z,
    "tanh": np.tanh,
    "relu": lambda Z: np.maximum(Z, 0),
    "sigmoid": expit,
}


@pytest.mark.parametrize("activation", FUNCTIONS)
@pytest.mark.parametrize("block_rows", [1000, 150, 30])
def test_predictions_match_the_plain_formulas(noisy, activation, block_rows):
    X, f, random = noisy[0], FUNCTIONS[activation], np.random.default_rng(0)
    coefs = [random.normal(size=shape) for shape in [(6, 5), (5, 3), (3, 1)]]
    intercepts = [random.normal(size=units) for units in (5, 3, 1)]
    first = f(X @ coefs[0] + intercepts[0])
    logits = (f(first @ coefs[1] + intercepts[1]) @ coefs[2] + intercepts[2])[:, 0]

    network = Network.from_layers(coefs, intercepts, activation)
    network.block_rows = block_rows
    assert network.sizes == (6, 5, 3, 1)
    np.testing.assert_allclose(network.first_layer(X), first)
    np.testing.assert_allclose(network.logits(X), logits)
    np.testing.assert_allclose(network.probabilities(X), expit(logits))
    both = np.c_[-logits, logits]
    np.testing.assert_allclose(network.class_probabilities(X), expit(both), atol=1e-15)
    np.testing.assert_allclose(network.class_log_probabilities(X), log_expit(both))


@pytest.mark.parametrize("block_rows", [1000, 30])
def test_a_softmax_matches_the_plain_formulas(noisy, block_rows):
    X, random = noisy[0], np.random.default_rng(0)
    coefs = [random.normal(size=shape) for shape in [(6, 5), (5, 3)]]
    intercepts = [random.normal(size=units) for units in (5, 3)]
    logits = np.tanh(X @ coefs[0] + intercepts[0]) @ coefs[1] + intercepts[1]

    network = Network.from_layers(coefs, intercepts, "tanh")
    network.block_rows = block_rows
    assert (network.sizes, network.classes) == ((6, 5, 3), 3)
    assert weight_count(network.sizes) == 7 * 5 + 6 * 3
    np.testing.assert_allclose(network.logits(X), logits)
    np.testing.assert_allclose(network.class_probabilities(X), softmax(logits, axis=1))
    np.testing.assert_allclose(network.class_log_probabilities(X), log_softmax(logits, axis=1))


def test_weights_survive_a_trip_through_lists(noisy):
    network = Network.start((6, 4, 1), "relu", "scaled", np.random.RandomState(0))
    coefs, intercepts = ([a.tolist() for a in part] for part in (network.coefs, network.intercepts))
    loaded = Network.from_layers(coefs, intercepts, "relu")
    np.testing.assert_array_equal(loaded.probabilities(noisy[0]), network.probabilities(noisy[0]))


@pytest.mark.parametrize(
    ("coefs", "intercepts"),
    [([], []), ([(3, 2)], [2]), ([(3, 2), (4, 1)], [2, 1]), ([(3, 1)], [2]), ([(3,)], [1])],
)
def test_layers_that_do_not_fit_together_are_refused(coefs, intercepts):
    with pytest.raises(ValueError, match="shapes"):
        Network.from_layers([*map(np.ones, coefs)], [*map(np.ones, intercepts)], "tanh")


def test_rows_of_the_wrong_width_are_refused_and_no_rows_give_no_answers(random_network):
    network = random_network((3, 2, 1), "tanh")
    assert network.probabilities(np.empty((0, 3))).shape == (0,)
    with pytest.raises(ValueError, match="shape"):
        network.probabilities(np.ones((5, 1)))


def test_threads_can_predict_with_one_network_at_once(random_network):
    network = random_network((6, 40, 1), "tanh")
    tables = np.random.default_rng(0).normal(size=(8, 25_000, 6))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(network.probabilities, tables))
    np.testing.assert_array_equal(together, [network.probabilities(X) for X in tables])


def test_predicting_never_holds_a_layer_for_all_rows(random_network):
    network, X = random_network((2, 256, 1), "relu"), np.zeros((100_000, 2))
    tracemalloc.start()
    network.probabilities(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) * 256 * X.itemsize / 10
