import threading
import tracemalloc
from itertools import count

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import log_loss

from nn import NeuralNetClassifier
from nn.monitor import MOST_SNAPSHOTS, Watch
from nn.recipe import FALLBACK_ALPHA
from nn.splitting import Splitter

WAYS = {
    "lbfgs": {"solver": "lbfgs"},
    "full batch": {"solver": "sgd", "batch_size": None},
    "sgd batches": {"solver": "sgd", "batch_size": 64},
    "adam batches": {"solver": "adam", "batch_size": 64},
    "early stopping": {"solver": "adam", "batch_size": 64, "early_stopping": True},
}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(params=WAYS)
def model(request):
    return NeuralNetClassifier((12,), max_iter=40, tol=None, **WAYS[request.param])


def weights(model):
    return model.network_.parameters.tolist()


def cost(network, X, y):
    return pytest.approx(log_loss(y, network.probabilities(X)), rel=1e-4)


def stop_after(checks):
    """Says no once only, which must be enough."""
    asked = count()
    return Watch(keep_going=lambda: next(asked) != checks)


def replay(model):
    settled = {name: getattr(model, f"{name}_") for name in ("solver", "alpha", "batch_size")}
    return clone(model).set_params(max_iter=model.n_iter_, **settled)


def test_the_seed_decides_the_result(model, noisy):
    first = weights(model.fit(*noisy))
    assert weights(model.fit(*noisy)) == first
    assert weights(model.set_params(random_state=1).fit(*noisy)) != first


def test_the_tables_layout_in_memory_changes_nothing(model, noisy):
    X, y = noisy
    assert weights(model.fit(np.asfortranarray(X), y)) == weights(model.fit(X, y))


def test_the_settled_values_repeat_a_fit(model, noisy):
    model.fit(*noisy)
    assert weights(replay(model).fit(*noisy)) == weights(model)


@pytest.mark.parametrize("checks", [0, 1, 4, 25])
def test_a_stopped_fit_can_be_repeated(model, noisy, checks):
    model.set_params(alpha=1).fit(*noisy, watch=stop_after(checks))
    again = replay(model).fit(*noisy)
    assert model.stop_reason_ == "stopped"
    assert weights(again) == weights(model)
    assert again.loss_curve_ == model.loss_curve_


def test_a_stop_in_the_penalty_search_leaves_the_starting_weights(noisy):
    model = NeuralNetClassifier().fit(*noisy, watch=stop_after(5))
    assert (model.n_iter_, len(model.loss_curve_), model.stop_reason_) == (0, 1, "stopped")
    assert [epoch for epoch, _ in model.snapshots_] == [0]
    assert weights(replay(model).fit(*noisy)) == weights(model)


def test_curves_start_and_end_at_the_true_plain_cost(model, noisy):
    model.set_params(early_stopping=False, class_weight="balanced", alpha=3)
    model.fit(*noisy, watch=Watch())
    assert len(model.loss_curve_) == model.n_iter_ + 1 == model.best_iter_ + 1
    assert model.loss_curve_[0] == cost(model.snapshots_[0][1], *noisy)
    assert model.loss_curve_[-1] == cost(model.network_, *noisy)
    assert model.loss_curve_[-1] < model.loss_curve_[0]


def test_watched_rows_are_scored_but_never_steer(model, noisy):
    X, y = noisy
    unwatched = clone(model).fit(X[:300], y[:300])
    assert unwatched.watched_curve_ == unwatched.snapshots_ == []
    for labels in (y[300:], 1 - y[300:]):
        model.fit(X[:300], y[:300], watch=Watch(X[300:], labels))
        assert (weights(model), model.loss_curve_) == (weights(unwatched), unwatched.loss_curve_)
        assert len(model.watched_curve_) == len(model.loss_curve_)
        for epoch, network in model.snapshots_:
            assert model.watched_curve_[epoch] == cost(network, X[300:], labels)


@pytest.mark.parametrize("labels", [None, [0, 1], [0, 1, 2]])
def test_watched_rows_need_a_class_each(noisy, labels):
    with pytest.raises(ValueError, match="Watched"):
        NeuralNetClassifier().fit(*noisy, watch=Watch(noisy[0][:3], labels))


def test_progress_comes_once_for_each_epoch_of_the_final_fit(noisy):
    seen = []
    watch = Watch(*noisy, on_epoch=lambda a, b, planned: seen.append((len(a), len(b), planned)))
    NeuralNetClassifier(max_iter=3).fit(*noisy, watch=watch)
    assert seen == [(2, 2, 3), (3, 3, 3), (4, 4, 3)]


@pytest.mark.parametrize("epochs", [1, 12, 31, 2000])
def test_snapshots_run_from_start_to_end_and_favour_the_start(noisy, epochs):
    model = NeuralNetClassifier(2, solver="sgd", alpha=0, batch_size=None, tol=None)
    model.set_params(max_iter=epochs).fit(*noisy, watch=Watch())
    taken = [epoch for epoch, _ in model.snapshots_]
    assert taken == sorted(set(taken))
    assert (taken[0], taken[-1]) == (0, epochs)
    assert min(epochs, 20) <= len(taken) <= MOST_SNAPSHOTS
    assert np.median(taken) <= epochs / 2
    assert model.snapshots_[-1][1].parameters.tolist() == weights(model)


@pytest.mark.parametrize("solver", ["lbfgs", "adam"])
def test_early_stopping_goes_back_to_the_best_epoch(noisy, solver):
    model = NeuralNetClassifier(solver=solver, alpha=0, early_stopping=True, tol=None)
    model.fit(*noisy, watch=Watch())
    assert model.stop_reason_ == "early_stopping"
    assert model.n_iter_ == model.best_iter_ + model.n_iter_no_change
    assert model.snapshots_[-1][0] == model.best_iter_
    assert weights(clone(model).set_params(max_iter=model.best_iter_).fit(*noisy)) == weights(model)


def test_tol_ends_a_fit_that_has_levelled_off(noisy):
    model = NeuralNetClassifier((), solver="sgd", alpha=0, batch_size=None, max_iter=5000, tol=1e-3)
    curve = model.fit(*noisy).loss_curve_
    assert model.stop_reason_ == "converged"
    assert curve[-11] - curve[-1] <= 1e-3 < curve[-21] - curve[-1]


@pytest.mark.parametrize("parameters", [{"early_stopping": True, "alpha": 0}, {}], ids=str)
def test_the_splitter_keeps_copies_of_a_row_from_judging_it(parameters):
    random = np.random.default_rng(0)
    groups = np.arange(150).repeat(4)
    X, y = random.normal(size=(150, 8))[groups], random.integers(0, 2, 150)[groups]
    leaky = NeuralNetClassifier(**parameters).fit(X, y)
    honest = NeuralNetClassifier(**parameters).fit(X, y, splitter=Splitter(y, groups))
    # There is nothing to learn but the rows themselves.
    assert leaky.loss_curve_[leaky.best_iter_] < 0.2 < honest.loss_curve_[honest.best_iter_]


def test_with_nothing_to_hold_out_the_usual_penalty_is_taken(noisy):
    one_group = Splitter(noisy[1], np.zeros(400))
    assert NeuralNetClassifier().fit(*noisy, splitter=one_group).alpha_ == FALLBACK_ALPHA
    with pytest.raises(ValueError, match="Early stopping"):
        NeuralNetClassifier(early_stopping=True).fit(*noisy, splitter=one_group)


def test_watched_rows_may_be_of_many_classes(four_classes):
    model = NeuralNetClassifier(alpha=1).fit(*four_classes, watch=Watch(*four_classes))
    assert model.watched_curve_ == model.loss_curve_


def test_a_fit_on_two_threads_asks_on_its_own_and_leaves_none_behind():
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    askers = []

    def keep_going():
        askers.append(threading.current_thread())
        return len(askers) < 20

    model = NeuralNetClassifier(128, solver="lbfgs", alpha=1)
    model.fit(X, X[:, 0] > 0, watch=Watch(keep_going=keep_going))
    assert model.stop_reason_ == "stopped"
    assert set(askers) == {threading.current_thread()}
    for thread in threading.enumerate():
        if thread.name.startswith("nn_"):
            thread.join(10)
            assert not thread.is_alive()


def test_training_never_holds_a_layer_for_all_rows():
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    tracemalloc.start()
    NeuralNetClassifier(256, solver="lbfgs", alpha=1, max_iter=1).fit(X, X[:, 0] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) * 256 * 4 / 5
