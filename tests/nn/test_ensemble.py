import numpy as np
import pytest
from sklearn.metrics import log_loss

from nn import ensemble, fitting
from nn.ensemble import mean_probabilities
from nn.monitor import Watch
from nn.network import as_columns
from nn.pieces import Pieces, cut
from nn.solvers import Muon
from nn.splitting import Splitter

RECIPE = {"solver": "muon", "members": 3, "hidden_layer_sizes": (16, 8)}
STATED = {"solver": "adam", "members": 3, "hidden_layer_sizes": (8,), "alpha": 0.1, "max_iter": 12}


@pytest.fixture
def rows():
    """Only the first two of ten columns matter."""
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 10)).astype(np.float32)
    return X, (4 * X[:, 0] * X[:, 1] > random.logistic(size=900)).astype(int)


def test_pieces_add_up_to_the_number_and_are_centred():
    column = np.sort(np.random.default_rng(0).lognormal(size=1000))
    pieces = cut(column, 8)
    made = as_columns(column[:, None], float, Pieces({0: pieces}))[1:-1]
    lows, highs, means = np.transpose(pieces)
    np.testing.assert_allclose(lows[0] + (highs - lows) @ (made + means[:, None]), column)
    np.testing.assert_allclose(made.mean(axis=1), 0, atol=1e-4)
    np.testing.assert_allclose(np.histogram(column, [*lows, highs[-1]])[0], 125, atol=1)


def test_only_a_number_with_something_to_cut_gets_pieces():
    assert cut(np.zeros(100), 16) == cut(np.repeat([0.0, 1], 50), 16) == []
    assert len(cut(np.append(np.zeros(950), np.arange(1.0, 51)), 16)) > 1


@pytest.mark.parametrize("shape", [(2, 30, 6), (2, 6, 30)])
def test_muon_steps_downhill_by_about_as_much_in_every_direction(shape):
    random = np.random.default_rng(0)
    U, _, V = np.linalg.svd(random.normal(size=shape), full_matrices=False)
    gradient, matrix = U * np.geomspace(1, 0.05, 6) @ V, np.zeros(shape)
    Muon(matrix, 0.9).update(matrix, gradient, 1 / np.sqrt(30))
    lengths = np.einsum("mij,mik,mkj->mk", -matrix, U, V)
    assert 0.6 < lengths.min() <= lengths.max() < 1.3


def test_the_scales_turn_useless_inputs_down(rows):
    strength = np.linalg.norm(ensemble.fit(*rows, **RECIPE).network.coefs[0], axis=2).mean(axis=0)
    assert strength[:2].min() > 2 * strength[2:].max()


@pytest.mark.parametrize("parameters", [RECIPE, STATED, STATED | {"early_stopping": True}])
def test_the_curves_end_at_the_cost_of_the_mean_of_differing_members(rows, parameters):
    X, y = rows
    fit = ensemble.fit(X[:450], y[:450], watch=Watch(X[450:], y[450:]), **parameters)
    chances = mean_probabilities(fit.network, X.astype(float))
    assert fit.costs[-1] == pytest.approx(log_loss(y[:450], chances[:450]), rel=1e-4)
    assert fit.watched_costs[-1] == pytest.approx(log_loss(y[450:], chances[450:]), rel=1e-4)
    assert fit.costs[fit.kept_epoch] == fit.costs[-1] < fit.costs[0]
    assert len(np.unique(fit.network.parameters, axis=0)) == 3


def test_the_first_of_several_stated_networks_is_the_lone_one(rows):
    alone = fitting.fit(*rows, **{name: STATED[name] for name in STATED.keys() - {"members"}})
    first = ensemble.fit(*rows, **STATED).network.member(0)
    np.testing.assert_array_equal(first.parameters, alone.network.parameters)


@pytest.mark.parametrize("parameters", [RECIPE, STATED])
def test_a_stopped_fit_is_repeated_by_asking_for_its_epochs(rows, parameters):
    calls = iter(range(80, -1, -1))
    stopped = ensemble.fit(*rows, watch=Watch(keep_going=lambda: next(calls, 0) > 0), **parameters)
    assert (stopped.stop_reason, stopped.epochs > 0) == ("stopped", True)
    again = ensemble.fit(*rows, **parameters | {"max_iter": stopped.epochs})
    np.testing.assert_array_equal(again.network.parameters, stopped.network.parameters)


def test_a_member_never_learns_from_the_groups_that_it_holds_out():
    """Each group is six copies of a row with a random class, which only a leak could predict."""
    random, groups = np.random.default_rng(0), np.arange(1200) // 6
    X, y = random.normal(size=(200, 30))[groups], random.integers(0, 2, 200)[groups]

    def held_out_accuracy(splitter):
        held, chances = ensemble.fit(X, y, splitter=splitter, **RECIPE).held_out
        return (chances.argmax(axis=1) == y[held]).mean()

    assert held_out_accuracy(Splitter(y, groups)) < 0.65 < 0.9 < held_out_accuracy(Splitter(y))


def test_with_nothing_to_hold_out_it_trains_to_the_end(rows):
    X, y = rows
    fit = ensemble.fit(X, y, splitter=Splitter(y, np.zeros(len(y))), **RECIPE)
    assert (fit.stop_reason, fit.held_out, fit.kept_epoch) == ("max_iter", None, fit.epochs)
    assert fit.costs[-1] < 0.5


@pytest.mark.parametrize("parameters", [RECIPE, STATED])
@pytest.mark.parametrize("rate", [30, 1000])
def test_too_high_a_rate_diverges(rows, parameters, rate):
    assert ensemble.fit(*rows, learning_rate_init=rate, **parameters).stop_reason == "diverged"
