import numpy as np
import pytest

from nn import NeuralNetClassifier
from nn.activations import ACTIVATIONS
from nn.network import Network
from nn.trace import trace_step

ROW = np.array([0.5, -1.2, 2.0])


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("hidden", [(), (4,), (4, 2)], ids=str)
@pytest.mark.parametrize("label", [0, 1])
def test_every_number_obeys_its_equation(random_network, activation, hidden, label):
    network = random_network((3, *hidden, 1), activation)
    untouched = network.parameters.copy()
    step = trace_step(network, ROW, label, rate=0.05)

    inputs = ROW[:, None]
    for layer in step.layers:
        np.testing.assert_array_equal(layer.inputs, inputs)
        np.testing.assert_allclose(layer.sums, layer.weights @ inputs + layer.biases)
        np.testing.assert_allclose(layer.d_weights, layer.d_sums @ inputs.T)
        np.testing.assert_allclose(layer.d_biases, layer.d_sums)
        np.testing.assert_allclose(layer.new_weights, layer.weights - 0.05 * layer.d_weights)
        np.testing.assert_allclose(layer.new_biases, layer.biases - 0.05 * layer.d_biases)
        inputs = layer.outputs
    assert step.probability == inputs.item() == pytest.approx(network.probabilities([ROW])[0])
    assert step.layers[-1].d_sums.item() == pytest.approx(step.probability - label)
    assert step.cost == pytest.approx(-np.log(abs(1 - label - step.probability)))
    assert step.cost_after < step.cost
    assert {check.layer for check in step.checks} == set(range(len(hidden) + 1))
    for check in step.checks:
        assert check.backward == step.layers[check.layer].d_weights[check.unit, check.source]
        assert check.finite_difference == pytest.approx(check.backward, rel=1e-5, abs=1e-9)
    np.testing.assert_array_equal(network.parameters, untouched)


@pytest.mark.parametrize("label", [0, 1, 3])
def test_a_softmax_step_obeys_its_equations(random_network, label):
    network = random_network((3, 4, 4), "tanh")
    step = trace_step(network, ROW, label, rate=0.05)
    last = step.layers[-1]
    np.testing.assert_allclose(last.outputs, np.exp(last.sums) / np.exp(last.sums).sum())
    np.testing.assert_allclose(step.probabilities, network.class_probabilities([ROW])[0])
    np.testing.assert_allclose(last.d_sums, last.outputs - np.eye(4)[:, [label]])
    assert step.probability == step.probabilities[label]
    assert step.cost_after < step.cost == pytest.approx(-np.log(step.probability))
    for check in step.checks:
        assert check.finite_difference == pytest.approx(check.backward, rel=1e-5)


def test_a_label_that_is_no_class_is_refused(random_network):
    with pytest.raises(ValueError, match="from 0 to 2"):
        trace_step(random_network((3, 3), "tanh"), ROW, 3, 0.1)


@pytest.mark.parametrize("towards", [[1], [0, 1, -0.1]], ids=["sigmoid", "softmax"])
def test_the_check_holds_for_a_row_the_network_is_sure_of(towards):
    weights = np.outer([20, -20, 8], towards)
    network = Network.from_layers([weights], [np.zeros(len(towards))], "relu")
    step = trace_step(network, ROW, 1, 0.1)
    assert 0 < step.cost < 1e-20
    for check in step.checks:
        assert check.finite_difference == pytest.approx(check.backward, rel=1e-5, abs=0)


def test_the_rows_steps_average_to_the_step_that_training_takes(noisy):
    X, y = noisy[0][:20], noisy[1][:20]
    model = NeuralNetClassifier(3, "tanh", solver="sgd", alpha=0, learning_rate_init=0.5)
    start = model.set_params(max_iter=0).fit(X, y).network_
    steps = [trace_step(start, row, label, 0.5) for row, label in zip(X, y, strict=True)]
    mean = np.mean([step.layers[0].new_weights for step in steps], axis=0)
    np.testing.assert_allclose(model.set_params(max_iter=1).fit(X, y).coefs_[0].T, mean, atol=1e-6)
