import numpy as np
import pytest

from nn import NeuralNetClassifier, fitting, recipe
from nn.checks import checked_examples
from nn.trace import trace_step

WAYS = {
    "lbfgs": {"solver": "lbfgs"},
    "full batch": {"solver": "sgd", "batch_size": None},
    "adam": {"solver": "adam", "batch_size": None},
    "sgd batches": {"solver": "sgd", "batch_size": 64},
    "adam batches": {"solver": "adam", "batch_size": 64},
}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(params=WAYS)
def parameters(request):
    return {"hidden_layer_sizes": (8,), "alpha": 0.5, "tol": None, **WAYS[request.param]}


def after(epochs, trainer):
    for _ in range(epochs):
        assert trainer.step()
    return trainer.network.parameters.tolist()


@pytest.mark.parametrize("more", [{}, {"alpha": "auto", "class_weight": "balanced"}], ids=str)
def test_steps_give_exactly_the_weights_of_fit(table, parameters, more):
    trainer = fitting.start(*table, **parameters | more, max_iter=5)  # which a trainer may pass
    fitted = NeuralNetClassifier(**parameters | more, max_iter=12).fit(*table)
    assert after(12, trainer) == fitted.network_.parameters.tolist()
    assert trainer.epoch == 12
    assert trainer.measure().cost == fitted.loss_curve_[-1]


def test_a_fork_goes_the_same_way_and_leaves_its_parent_alone(table, parameters):
    trainer = fitting.start(*table, **parameters)
    after(4, trainer)
    same, other = trainer.fork(), trainer.fork()
    other.change(rate=0.05, alpha=3)
    other.set_weight(0, 0, 0, 2)
    expected = after(9, fitting.start(*table, **parameters))
    assert after(5, other) != expected
    assert after(5, same) == after(5, trainer) == expected


@pytest.mark.parametrize(
    ("change", "parameter"),
    [
        ({"rate": 0.05}, {"learning_rate_init": 0.05}),
        ({"alpha": 4}, {"alpha": 4}),
        ({"momentum": 0.5}, {"momentum": 0.5}),
        ({"batch_size": 50}, {"batch_size": 50}),
        ({"batch_size": 400}, {"batch_size": None}),
        ({"solver": "lbfgs"}, {"solver": "lbfgs"}),
        ({"solver": "adam"}, {"solver": "adam"}),
    ],
    ids=str,
)
def test_a_change_is_as_good_as_having_started_so(noisy, parameters, change, parameter):
    trainer = fitting.start(*noisy, **parameters)
    trainer.change(**change)
    asked = parameters | {"batch_size": trainer.plan.batch_size} | parameter
    assert after(4, trainer) == after(4, fitting.start(*noisy, **asked))


def test_the_next_step_starts_from_an_edited_weight(noisy):
    X, y = noisy[0][:20], noisy[1][:20]
    trainer = fitting.start(X, y, solver="sgd", momentum=0, alpha=0, learning_rate_init=0.1)
    after(3, trainer)
    trainer.set_weight(1, 0, -1, 1e4)
    steps = [trace_step(trainer.network, row, label, 0.1) for row, label in zip(X, y, strict=True)]
    assert trainer.score.cost == pytest.approx(np.mean([step.cost for step in steps]))
    trainer.step()
    expected = np.mean([step.layers[1].new_weights for step in steps], axis=0)
    np.testing.assert_allclose(trainer.network.coefs[1].T, expected, atol=1e-5)
    assert not trainer.diverged


def test_a_trainer_can_go_on_with_other_rows(noisy, parameters):
    X, y = noisy
    trainer = fitting.start(X[:200], y[:200], **parameters)
    trainer.take_rows(checked_examples(X, y, 2))
    assert after(4, trainer) == after(4, fitting.start(X, y, **parameters))


def test_lbfgs_says_when_it_can_go_no_further(noisy):
    trainer = fitting.start(*noisy, hidden_layer_sizes=(), alpha=1)
    assert not all(trainer.step() for _ in range(200))
    epoch, weights = trainer.epoch, after(0, trainer)
    assert not trainer.step()
    assert (trainer.epoch, after(0, trainer)) == (epoch, weights)
    trainer.change(alpha=50)
    assert trainer.step()


@pytest.mark.parametrize("rows", [100, 25_000])
def test_the_plan_can_be_known_beforehand(rows):
    X = np.random.default_rng(0).normal(size=(rows, 2))
    plan = fitting.start(X, X[:, 0] > 0, alpha=1).plan
    assert recipe.settle({"alpha": 1}, rows, plan.seed) == plan


def test_a_class_without_rows_still_gets_its_output(noisy):
    fit = fitting.fit(*noisy, classes=3, class_weight="balanced")
    chances = fit.network.class_probabilities(noisy[0])
    assert fit.stop_reason != "diverged"
    assert chances.shape == (400, 3)
    assert chances[:, 2].mean() < 0.01


@pytest.mark.parametrize("y", [[0, 1, -1], [0, 1, 0.5], [0, 1], [0, 1, 2]], ids=str)
def test_labels_must_be_class_numbers(y):
    with pytest.raises(ValueError, match="y must hold"):
        fitting.fit(np.eye(3), y, classes=2)
