import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from nn import NeuralNetClassifier
from nn.examples import Examples
from nn.lbfgs import LBFGS
from nn.objective import Objective


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("solver", "momentum"), [("sgd", 0), ("sgd", 0.9), ("adam", 0)])
@pytest.mark.parametrize("weights", [None, np.arange(400) % 5 * 1.5], ids=["plain", "weighted"])
def test_steps_match_scikit_learns_from_the_same_start(table, weights, solver, momentum):
    X, y = table
    shared = {"solver": solver, "momentum": momentum, "alpha": 2, "learning_rate_init": 0.02}
    ours = NeuralNetClassifier((5, 3), "tanh", batch_size=None, tol=None, max_iter=0, **shared)
    start = ours.fit(X, y).coefs_

    class FromStart(MLPClassifier):
        def _init_coef(self, fan_in, fan_out, dtype):
            return start[len(self.coefs_)].astype(dtype), np.zeros(fan_out)

    theirs = FromStart((5, 3), "tanh", batch_size=400, nesterovs_momentum=False, **shared)
    theirs.set_params(max_iter=40, n_iter_no_change=40, shuffle=False).fit(X, y, weights)
    ours.set_params(max_iter=40).fit(X, y, weights)
    for mine, reference in zip(
        ours.coefs_ + ours.intercepts_, theirs.coefs_ + theirs.intercepts_, strict=True
    ):
        np.testing.assert_allclose(mine, reference, atol=1e-4)


def test_each_epoch_of_batches_holds_every_row_once_in_a_new_order(random_network):
    network = random_network((1, 1), "relu")
    examples, random = (
        Examples(np.arange(10.0)[:, None], np.zeros(10, int)),
        np.random.default_rng(0),
    )
    first, second = (
        [block.X[0].tolist() for _, [block] in examples.batches(network, 4, random)]
        for _ in range(2)
    )
    assert [len(batch) for batch in first] == [4, 4, 2]
    assert sorted(np.concatenate(first)) == list(range(10))
    assert first != second


def test_the_two_loops_equal_the_full_bfgs_update():
    random = np.random.default_rng(0)
    root = random.normal(size=(6, 6))
    hessian = root @ root.T + np.eye(6)
    pairs = [(s, hessian @ s) for s in random.normal(size=(4, 6))]
    curvature = LBFGS()
    s, y = pairs[-1]
    inverse = np.eye(6) * (s @ y) / (y @ y)
    for s, y in pairs:
        curvature.learn(s, y)
        left = np.eye(6) - np.outer(s, y) / (s @ y)
        inverse = left @ inverse @ left.T + np.outer(s, s) / (s @ y)
    gradient = random.normal(size=6)
    np.testing.assert_allclose(curvature.direction(gradient), -inverse @ gradient)


def test_lbfgs_only_ever_goes_down_and_ends_where_it_is_flat(noisy, random_network):
    network = random_network((6, 3, 1), "tanh")
    objective, blocks = Objective(network, 0.01), Examples(*noisy).blocks(network)
    solver, scores = LBFGS(), [objective.evaluate(blocks)]
    while lower := solver.step(objective, blocks, scores[-1]):
        scores.append(lower)
    losses = [score.loss for score in scores]
    assert (np.diff(losses) < 0).all()
    assert objective.evaluate(blocks).loss == losses[-1]
    assert np.abs(scores[-1].gradient).max() < 1e-5


def test_from_zero_weights_only_the_last_bias_can_learn(noisy):
    model = NeuralNetClassifier((4,), "tanh", init="zeros", tol=None).fit(*noisy)
    assert model.stop_reason_ == "converged"
    np.testing.assert_allclose(model.predict_proba(noisy[0])[:, 1], noisy[1].mean(), atol=1e-3)
