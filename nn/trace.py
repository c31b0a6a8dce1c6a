"""One row followed through one step of gradient descent, with every number kept for show."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nn.activations import ACTIVATIONS, Array
from nn.examples import Examples
from nn.network import Network
from nn.objective import Objective
from nn.passes import Block, forward
from nn.solvers import GradientDescent
from nn.speed.workspace import Workspace

_CHECKS_PER_LAYER = 3
_NUDGE = 1e-6


@dataclass(frozen=True)
class LayerStep:
    """One layer's part in the step. Vectors are columns, as in the equations."""

    inputs: Array
    """A_prev, (in, 1)."""
    weights: Array
    """W, (out, in)."""
    biases: Array
    """b, (out, 1)."""
    sums: Array
    """Z = W·A_prev + b."""
    outputs: Array
    """A = f(Z)."""
    d_sums: Array
    d_weights: Array
    d_biases: Array
    new_weights: Array
    new_biases: Array


@dataclass(frozen=True)
class GradientCheck:
    """The cost's slope along `layers[layer].weights[unit, source]`, found in two ways."""

    layer: int
    unit: int
    source: int
    backward: float
    finite_difference: float


@dataclass(frozen=True)
class Step:
    layers: list[LayerStep]
    probability: float
    """The sigmoid unit's output. With a softmax, the probability of the row's own class."""
    probabilities: Array
    """Each class's, (classes,)."""
    cost: float
    cost_after: float
    """The same row's cost with the new weights."""
    checks: list[GradientCheck]


@np.errstate(all="ignore")
def trace_step(network: Network, row: ArrayLike, label: int, rate: float) -> Step:
    """Take one step on one row, in float64 and without a penalty. The network is left as it is."""
    before = network.astype(np.float64)
    X = np.asarray(row, np.float64).reshape(1, before.sizes[0])
    if label not in range(before.classes):
        raise ValueError(f"label must be a class number from 0 to {before.classes - 1}.")
    [block] = Examples(X, np.array([int(label)])).blocks(before)

    A, logits = forward(before.weights, ACTIVATIONS[before.activation], block.X, Workspace())
    score = Objective(before).evaluate([block])
    after = before.copy()
    GradientDescent(after.parameters).update(after.parameters, score.gradient, rate)

    outputs = [*(each[:-1] for each in A[1:]), before.output.activate(logits)]
    gradients = before.as_matrices(score.gradient)
    steps = [
        LayerStep(
            inputs=A_prev[:-1],
            weights=W[:, :-1],
            biases=W[:, -1:],
            sums=W.dot(A_prev),
            outputs=output,
            d_sums=dW[:, -1:],  # db = Σ dZ, and there is one row
            d_weights=dW[:, :-1],
            d_biases=dW[:, -1:],
            new_weights=new_W[:, :-1],
            new_biases=new_W[:, -1:],
        )
        for A_prev, output, W, dW, new_W in zip(
            A, outputs, before.weights, gradients, after.weights, strict=True
        )
    ]
    checks = [
        GradientCheck(
            layer=index,
            unit=unit,
            source=source,
            backward=float(step.d_weights[unit, source]),
            finite_difference=_finite_difference(before, block, index, unit, source),
        )
        for index, step in enumerate(steps)
        for unit, source in _steepest(step.d_weights)
    ]
    probabilities = before.output.probabilities(logits)[:, 0]
    probability = float(probabilities[1 if before.classes == 2 else int(label)])
    return Step(steps, probability, probabilities, score.cost, _cost(after, block), checks)


def _cost(network: Network, block: Block) -> float:
    return Objective(network).evaluate([block], with_gradient=False).cost


def _steepest(d_weights: Array) -> list[tuple[int, int]]:
    order = np.argsort(-np.abs(d_weights), axis=None, kind="stable")
    return [divmod(int(index), d_weights.shape[1]) for index in order[:_CHECKS_PER_LAYER]]


def _finite_difference(network: Network, block: Block, layer: int, unit: int, source: int) -> float:
    """(cost(w + ε) − cost(w − ε)) / 2ε, which needs no backward pass."""
    above, below = network.copy(), network.copy()
    above.weights[layer][unit, source] += _NUDGE
    below.weights[layer][unit, source] -= _NUDGE
    return (_cost(above, block) - _cost(below, block)) / (2 * _NUDGE)
