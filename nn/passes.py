"""Forward, cost and backward: from rows and weights to the gradient that `solvers` steps along.

Shapes follow the textbook: each row of the table is a *column* here, so a layer's output A is
(units, rows). A layer's matrix is [W | b], its biases being the last column, and its input ends
in a row of ones. One product then gives W·A + b, and one gives both dW and db.

`work` does the arithmetic quickly, and you need not know how. With a leading axis on the
matrices, the same lines train several networks at once.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nn.activations import Activation, Array
from nn.outputs import Output
from nn.speed.workspace import Sums, Workspace


class Block(NamedTuple):
    """Some rows of the table."""

    X: Array
    """(features + 1, rows), ending in a row of ones."""
    Y: Array
    """The rows' classes, as the output's `targets` writes them."""
    importance: Array | None
    """(1, rows): how much each row counts, unless all count alike."""


def forward(
    weights: list[Array], f: Activation, X: Array, work: Workspace
) -> tuple[list[Array], Array]:
    """Each layer's input, and the last layer's sums Z, the logits."""
    A = [X]
    for W in weights[:-1]:
        Z = work.times(W, A[-1])  # Z = W·A_prev + b
        A.append(work.activate(f, Z))  # A = f(Z)
    return A, work.times(weights[-1], A[-1])


def backward(
    weights: list[Array], f: Activation, A: list[Array], dZ: Array, work: Workspace
) -> list[Array]:
    """Each layer's [dW | db], summed over the rows, from the last layer's dZ."""
    dW: list[Array] = []
    for layer in range(len(weights) - 1, -1, -1):
        A_prev = A[layer]
        dW.insert(0, work.times_transposed(dZ, A_prev))  # dW = dZ·A_prevᵀ, db = Σ dZ
        if layer > 0:
            W = weights[layer][..., :-1]
            dZ = work.times(W.mT, dZ)  # dZ_prev = Wᵀ·dZ ...
            dZ *= work.slope(f, A_prev)  # ... ∘ f′
    return dW


def cost_and_gradient(
    weights: list[Array],
    f: Activation,
    output: Output,
    blocks: Sequence[Block],
    work: Workspace,
    with_gradient: bool = True,
) -> tuple[Any, Any, Any]:
    """Means over all m rows: the cost, the cost weighted by importance, and that one's gradient."""

    def sums(block: Block, work: Workspace) -> Sums:
        X, Y, importance = block
        A, Z = forward(weights, f, X, work)
        costs, dZ = output.cost(Z, Y)  # dZ = A − Y
        cost = weighted_cost = work.sum_of_products(costs, X[..., -1:, :])  # the row of ones
        if importance is not None:
            weighted_cost = work.sum_of_products(costs, importance)
            dZ *= importance
        gradient = work.as_vector(backward(weights, f, A, dZ, work)) if with_gradient else 0
        return X.shape[-1], cost, weighted_cost, gradient

    m, cost, weighted_cost, gradient = work.add_up(sums, blocks)
    gradient /= float(m)
    return cost / m, weighted_cost / m, gradient if with_gradient else None
