import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.preprocessing import scale

from nn import NeuralNetClassifier, fitting
from nn.monitor import Watch
from nn.stopping import Convergence

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("batch_size", [None, 64])
def test_divergence_is_reported_without_a_warning(noisy, batch_size):
    model = NeuralNetClassifier(solver="sgd", learning_rate_init=1e9, alpha=1)
    model.set_params(batch_size=batch_size).fit(*noisy, watch=Watch(*noisy))
    assert model.stop_reason_ == "diverged"
    for predict in (model.predict, model.predict_proba, model.decision_function):
        with pytest.raises(ValueError, match="diverged"):
            predict(noisy[0])


def test_features_beyond_single_precision_are_reported_as_divergence(noisy):
    assert NeuralNetClassifier().fit(noisy[0] * 1e60, noisy[1]).stop_reason_ == "diverged"


@pytest.mark.parametrize("rate", [100, 200])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("more", [{}, {"tol": None}, {"early_stopping": True}], ids=str)
def test_a_cost_that_explodes_has_diverged_wherever_it_lands(banknotes, rate, seed, more):
    model = NeuralNetClassifier(solver="adam", learning_rate_init=rate, alpha=0.03, **more)
    model.set_params(random_state=seed).fit(scale(banknotes[0]), banknotes[1])
    assert model.stop_reason_ == "diverged"


@pytest.mark.parametrize("seed", range(4))
def test_the_way_down_from_a_spike_is_not_cut_off(seed):
    X, y = make_moons(400, noise=0.1, random_state=0)
    model = NeuralNetClassifier(solver="adam", learning_rate_init=1, alpha=0.1, batch_size=None)
    curve = model.set_params(random_state=seed).fit(scale(X), y).loss_curve_
    assert max(curve) > 2 * curve[0]
    assert model.stop_reason_ != "diverged"
    assert curve[-1] < 0.1


def test_the_loss_must_level_off_after_a_spike_as_before_it():
    losses = [0.7, 50, *np.linspace(40, 1, 20), *[1] * 10]
    convergence = Convergence(tol=1e-4, patience=10)
    assert [convergence.reached(loss) for loss in losses] == [False] * 31 + [True]


def test_a_spike_that_leaves_only_a_guess_has_diverged(noisy):
    model = NeuralNetClassifier(4, solver="adam", learning_rate_init=10, alpha=0, batch_size=16)
    curve = model.fit(*noisy).loss_curve_
    assert curve[-1] < curve[0] < max(curve) < 1000 * curve[0]
    assert model.stop_reason_ == "diverged"


def test_losing_all_that_was_learnt_is_divergence_unless_a_new_penalty_did_it():
    X, y = make_moons(400, noise=0.1, random_state=0)
    trainer = fitting.start(scale(X), y, solver="adam", alpha=0, batch_size=None)
    for _ in range(50):
        trainer.step()
    killed, penalised = trainer.fork(), trainer.fork()
    killed.network.weights[0][:] = [0, 0, -9]  # as a step that is too long can leave ReLU units
    penalised.change(alpha=1e4)
    for _ in range(300):
        killed.step(), penalised.step()
    assert [killed.score.cost, penalised.score.cost] == pytest.approx([np.log(2)] * 2, abs=0.005)
    assert (killed.diverged, penalised.diverged) == (True, False)


@pytest.mark.parametrize("solver", ["lbfgs", "adam", "sgd"])
@pytest.mark.parametrize("epochs", [0, 1, 5, 60])
@pytest.mark.parametrize(
    "pull",
    [
        {"alpha": 3000},
        {"class_weight": "balanced", "alpha": 3000},
        {"class_weight": {0: 0.02}},
        {"learning_rate_init": 1e-6},
        {"init": "zeros"},
    ],
    ids=str,
)
def test_slow_learning_and_pulls_to_even_odds_have_not_diverged(table, solver, epochs, pull):
    for seed in range(3):
        model = NeuralNetClassifier(4, solver=solver, alpha=0, max_iter=epochs, random_state=seed)
        assert model.set_params(**pull).fit(*table).stop_reason_ != "diverged"
