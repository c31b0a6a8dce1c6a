"""What every solver minimises, and its gradient:

loss = Σ importance · cross-entropy / rows  +  alpha·‖W‖² / (2·training rows)
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nn.activations import ACTIVATIONS
from nn.network import Network
from nn.passes import Block, cost_and_gradient
from nn.speed.workspace import Workspace


class Evaluation(NamedTuple):
    """For a stack of networks, each of these has a value for each member."""

    cost: float
    """The plain mean cross-entropy, which is what the curves show."""
    weighted_cost: float
    """The same, with each row counted by its importance."""
    loss: float
    """That and the penalty, which is what training lowers."""
    gradient: Any = None
    """The loss's, laid out like the parameters, if it was asked for."""


class Objective:
    """Scores a network at whatever its parameters are at the time.

    `penalty` is alpha / training rows. `check` is called before each block of rows, on the calling
    thread, and may raise to abandon the work.
    """

    def __init__(
        self, network: Network, penalty: float = 0, check: Callable[[], None] | None = None
    ) -> None:
        self.network = network
        self._f = ACTIVATIONS[network.activation]
        self._work = Workspace(check)
        self._decay = None
        if penalty:
            self._decay = np.full_like(network.parameters, penalty)
            for biases in Network(network.sizes, network.activation, self._decay).intercepts:
                biases[:] = 0  # they go unpenalised

    def evaluate(self, blocks: Sequence[Block], with_gradient: bool = True) -> Evaluation:
        network = self.network
        cost, weighted_cost, gradient = cost_and_gradient(
            network.weights, self._f, network.output, blocks, self._work, with_gradient
        )
        loss = weighted_cost
        if self._decay is not None:
            pull = self._decay * network.parameters  # the penalty's gradient
            loss = loss + self._work.sum_of_products(pull, network.parameters) / 2
            if with_gradient:
                gradient += pull
        return Evaluation(cost, weighted_cost, loss, gradient)
