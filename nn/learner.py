"""How the recipe's networks take their steps.

Besides its weights, each network learns a scale for each input, which fades to zero for a useless
one. The scales are multiplied into the first layer, so the passes see an ordinary network.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from nn.activations import Array
from nn.examples import Examples
from nn.network import Network
from nn.objective import Evaluation, Objective
from nn.passes import Block
from nn.solvers import Adam, Muon
from nn.training import Plan

WARM_UP = 50
"""Steps over which the rate rises to the plan's. It then falls as 1/√steps."""
MEMORY = 6
"""The running mean of the weights reaches back over about a sixth of the steps so far."""
DECAY, SCALE_DECAY = 1.2, 10
"""Each step shrinks the weights, and the scales, by this many times the rate."""
OUTPUT_RATE, SCALE_RATE = 4, 48
"""Times the plan's rate."""
PIECE_SHARE = 0.3
"""A piece counts for less than other inputs, since a number has many."""
CHANCE, LEAST_SCALE = 10, 0.15
"""A scale starts halfway from the least to 1 if its input's χ² against the classes is `CHANCE`."""
QUIET_START = 0.2
"""The output's weights start this much smaller, so that an untrained network only guesses."""
_SCREENED_ROWS = 2000


class Learner:
    """Trains a stack from `start`. `mean` is the running mean of its weights, scales included."""

    def __init__(
        self,
        start: Network,
        examples: Examples,
        counted: Array,
        plan: Plan,
        check: Callable[[], None] | None,
    ) -> None:
        """`counted` is (rows, members), and 0 where a member must not learn from a row."""
        self.steps, self._rate = 0, plan.rate
        self._weights = start.copy()
        self._weights.coefs[-1] *= QUIET_START
        self._weights.intercepts[-1][:] = _guessing_logits(examples, start.classes)
        sample = np.arange(0, len(examples), len(examples) // _SCREENED_ROWS + 1)
        inputs = examples.block(start, sample).X[:-1]
        self._scales = _starting_scales(inputs, examples.labels[sample], counted[sample].T > 0)
        self._shares = np.ones(examples.features, np.float32)
        self._shares[examples.features - examples.piece_count :] = PIECE_SHARE

        self._scaled = self._weights.copy()
        self._objective = Objective(self._scaled, plan.alpha / len(examples), check)
        self._muons = [Muon(W.mT, plan.momentum) for W in self._weights.weights[:-1]]
        self._output_adam, self._scale_adam = Adam(self._weights.weights[-1]), Adam(self._scales)
        self._apply_scales()
        self.mean = self._scaled.copy()

    def step(self, blocks: Sequence[Block]) -> Evaluation:
        """Returns the batch's score before the step."""
        score = self._objective.evaluate(blocks)
        gradients = self._scaled.as_matrices(score.gradient)
        self.steps += 1
        rate = self._rate * min(self.steps / WARM_UP, math.sqrt(WARM_UP / self.steps))

        # The passes saw W·scale, so each of the two gets the gradient times the other.
        first = gradients[0][..., :-1].mT
        for_scales = np.vecdot(first, self._weights.coefs[0]) * self._shares
        first *= (self._scales * self._shares)[..., np.newaxis]

        *hidden, output = self._weights.weights
        for W in self._weights.coefs:
            W *= 1 - DECAY * rate
        for muon, W, gradient in zip(self._muons, hidden, gradients, strict=False):
            muon.update(W.mT, gradient.mT, rate)
        self._output_adam.update(output, gradients[-1], OUTPUT_RATE * rate)
        self._scale_adam.update(self._scales, for_scales, SCALE_RATE * rate)
        self._scales *= 1 - SCALE_DECAY * rate
        self._scales.clip(0, None, out=self._scales)

        self._apply_scales()
        change = self._scaled.parameters - self.mean.parameters
        change *= min(1, MEMORY / self.steps)
        self.mean.parameters += change
        return score

    def _apply_scales(self) -> None:
        self._scaled.parameters[:] = self._weights.parameters
        self._scaled.coefs[0] *= (self._scales * self._shares)[..., np.newaxis]


def _guessing_logits(examples: Examples, classes: int) -> Array:
    """The output's biases that give every row the classes' shares."""
    logs = np.log(np.bincount(examples.labels, examples.importance, classes) + 0.5)
    return np.diff(logs) if classes == 2 else logs - logs.mean()


def _starting_scales(X: Array, labels: Array, counted: Array) -> Array:
    """(members, inputs): larger where an input alone goes with the classes of a member's rows."""
    Y = (labels == np.unique(labels)[:, np.newaxis]).astype(X.dtype)
    sums = (counted[:, np.newaxis] * _standardised(Y)) @ _standardised(X).T
    chi_square = (sums**2).mean(axis=1) / counted.sum(axis=1, keepdims=True).clip(1)
    least = min(LEAST_SCALE, 2 / math.sqrt(len(X)))  # Or many idle inputs would drown the rest.
    return (least + (1 - least) * chi_square / (chi_square + CHANCE)).astype(X.dtype)


def _standardised(columns: Array) -> Array:
    centred = columns - columns.mean(axis=1, keepdims=True)
    return centred / (centred.std(axis=1, keepdims=True) + 1e-9)
