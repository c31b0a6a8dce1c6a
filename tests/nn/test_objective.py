import numpy as np
import pytest
from sklearn.metrics import log_loss

from nn.activations import ACTIVATIONS
from nn.examples import Examples
from nn.network import Network
from nn.objective import Objective
from nn.outputs import output_units
from nn.passes import Block

IMPORTANCE = np.random.default_rng(0).uniform(0, 3, 400)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def outputs(table):
    return output_units(table[1].max() + 1)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("hidden", [(), (1,), (5,), (4, 3), (3, 4, 2)], ids=str)
def test_the_gradient_matches_finite_differences(table, random_network, activation, hidden):
    network = random_network((6, *hidden, outputs(table)), activation)
    blocks = Examples(*table, IMPORTANCE).subset(np.arange(40)).blocks(network)
    objective = Objective(network, penalty=0.3)
    gradient = objective.evaluate(blocks).gradient

    slopes = []
    for index, value in enumerate(network.parameters.copy()):
        losses = []
        for nudged in (value + 1e-6, value - 1e-6):
            network.parameters[index] = nudged
            losses.append(objective.evaluate(blocks, with_gradient=False).loss)
        network.parameters[index] = value
        slopes.append((losses[0] - losses[1]) / 2e-6)
    np.testing.assert_allclose(gradient, slopes, rtol=1e-5, atol=1e-8)


def test_the_cost_is_plain_and_the_loss_has_importance_and_the_penalty(table, random_network):
    X, y = table
    network = random_network((6, 4, outputs(table)), "tanh")
    score = Objective(network, 0.3).evaluate(Examples(X, y, IMPORTANCE).blocks(network))
    chances = network.class_probabilities(X)
    weighted = log_loss(y, chances, sample_weight=IMPORTANCE, normalize=False) / len(y)
    assert score.cost == pytest.approx(log_loss(y, chances))
    assert score.weighted_cost == pytest.approx(weighted)
    assert score.loss == pytest.approx(weighted + 0.15 * sum((W**2).sum() for W in network.coefs))


@pytest.mark.parametrize("block_rows", [150, 64, 7], ids=["two each", "few", "many"])
@pytest.mark.parametrize("cut", [Examples.blocks, Examples.lazy_blocks])
def test_blocks_and_threads_change_nothing(table, random_network, block_rows, cut):
    network = random_network((6, 5, 3, outputs(table)), "relu")
    examples = Examples(*table, IMPORTANCE)
    expected = Objective(network, 0.1).evaluate(examples.blocks(network))
    network.block_rows, in_blocks = block_rows, Objective(network, 0.1)
    for _ in range(2):  # nothing may be left over from the last time
        score = in_blocks.evaluate(cut(examples, network))
        assert score[:3] == pytest.approx(expected[:3])
        np.testing.assert_allclose(score.gradient, expected.gradient)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("own_rows", [False, True], ids=["shared rows", "own rows"])
def test_a_stack_of_networks_is_scored_as_each_is_alone(table, activation, own_rows):
    sizes, random = (6, 5, 3, outputs(table)), np.random.RandomState(0)
    members = [Network.start(sizes, activation, "scaled", random).astype(float) for _ in range(3)]
    stack = Network(sizes, activation, np.stack([member.parameters for member in members]))
    examples = Examples(*table, IMPORTANCE)
    rows = [np.arange(100) + 100 * index * own_rows for index in range(3)]
    blocks = [examples.subset(each).blocks(stack)[0] for each in rows]
    block = Block(*map(np.stack, zip(*blocks, strict=True))) if own_rows else blocks[0]

    together = Objective(stack, 0.1).evaluate([block, block])
    for index, member in enumerate(members):
        alone = Objective(member, 0.1).evaluate([blocks[index]])
        for stacked, single in zip(together, alone, strict=True):
            np.testing.assert_allclose(stacked[index], single, atol=1e-12)
        np.testing.assert_allclose(
            stack.class_probabilities(table[0])[index], member.class_probabilities(table[0])
        )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_logits_of_a_thousand_cost_what_they_should(dtype):
    network = Network((1, 1), "relu", np.array([1000, 0], dtype))
    X, y = np.array([[1.0], [-1], [1], [-1]]), np.array([1, 0, 0, 1])  # two right, two wrong
    score = Objective(network).evaluate(Examples(X, y).blocks(network))
    assert score.cost == pytest.approx(500)
    np.testing.assert_allclose(score.gradient, [0.5, 0], atol=1e-7)
    assert network.probabilities(X.astype(dtype)).tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_softmax_of_huge_logits_costs_what_it_should(dtype):
    network = Network((1, 3), "relu", np.array([1000, 0, -1000, 0, 0, 0], dtype))
    X, y = np.ones((3, 1), dtype), np.arange(3)
    score = Objective(network).evaluate(Examples(X, y).blocks(network))
    assert score.cost == pytest.approx(1000)
    np.testing.assert_allclose(score.gradient, np.tile([2, -1, -1], 2) / 3, atol=1e-6)
    assert network.class_probabilities(X[:1]).tolist() == [[1, 0, 0]]
    assert network.class_log_probabilities(X[:1]).tolist() == [[0, -1000, -2000]]
