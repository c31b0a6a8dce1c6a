"""L-BFGS: a solver that learns the loss's curvature from its own last few steps.

It needs no learning rate, and on small tables far fewer steps than gradient descent. See Nocedal
and Wright, Numerical Optimization, chapter 7.
"""

import math
from collections import deque
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.linalg.blas import get_blas_funcs

from nn.activations import Array
from nn.objective import Evaluation, Objective
from nn.passes import Block

_STEPS_REMEMBERED = 10
_MOST_TRIALS = 50
# Wolfe's conditions: a step must deliver this share of the fall that the slope promised...
_ENOUGH_FALL = 1e-4
# ... and end where the slope is no more than this share of what it was.
_ENOUGH_FLATTENING = 0.9


class LBFGS:
    """Estimates the inverse Hessian H⁻¹ from recent steps s and the gradient's changes y."""

    def __init__(self) -> None:
        self._history: deque[tuple[Array, Array, float]] = deque(maxlen=_STEPS_REMEMBERED)
        self._scale = 1.0

    def step(
        self, objective: Objective, blocks: Sequence[Block], score: Evaluation
    ) -> Evaluation | None:
        """Move the network on from where it got `score`, or return None if no step is any lower."""
        parameters = objective.network.parameters
        start = parameters.copy()
        lower = _line_search(objective, blocks, start, score, self.direction(score.gradient))
        if lower:
            self.learn(parameters - start, lower.gradient - score.gradient)
        return lower

    def learn(self, s: Array, y: Array) -> None:
        dot, _ = _dot_and_add(s.dtype)
        sy, yy = dot(s, y), dot(y, y)
        if sy > 0 and 0 < yy < math.inf:  # otherwise H⁻¹ could point uphill
            self._history.append((s, y, sy))
            self._scale = sy / yy

    def direction(self, gradient: Array) -> Array:
        """−H⁻¹·gradient, by the two-loop recursion. With nothing learnt, a step of length ≤ 1."""
        if not self._history:
            return gradient / -max(1.0, float(np.linalg.norm(gradient.astype(np.float64))))
        (dot, add), size = _dot_and_add(gradient.dtype), len(gradient)
        direction = -gradient
        shares = []
        for s, y, sy in reversed(self._history):
            shares.append(dot(s, direction) / sy)
            add(y, direction, size, -shares[-1])
        direction *= self._scale
        for s, y, sy in self._history:
            add(s, direction, size, shares.pop() - dot(y, direction) / sy)
        return direction


@cache
def _dot_and_add(dtype: np.dtype[Any]) -> list[Any]:
    """a·b and b += c·a. On short vectors, NumPy's own take several times as long to call."""
    return get_blas_funcs(("dot", "axpy"), dtype=dtype)


def _line_search(
    objective: Objective,
    blocks: Sequence[Block],
    start: Array,
    before: Evaluation,
    direction: Array,
) -> Evaluation | None:
    """Move from `start` along `direction` to a lower loss, or return None if there is none.

    The full step usually does. Otherwise its length is halved or doubled until it suits.
    """
    parameters = objective.network.parameters
    loss, slope = before.loss, float(before.gradient.dot(direction))
    too_short, length, too_long = 0.0, 1.0, math.inf
    for _ in range(_MOST_TRIALS):
        np.add(start, length * direction, out=parameters)
        score = objective.evaluate(blocks)
        if not score.loss < loss + _ENOUGH_FALL * length * slope:  # true of NaN too
            too_long = length
            if not -slope * length > 1e-8 * loss:  # any fall would be lost in rounding
                break
        elif too_long < math.inf or score.gradient.dot(direction) >= _ENOUGH_FLATTENING * slope:
            return score
        else:
            too_short = length
        length = min(2 * length, (too_short + too_long) / 2)
    parameters[:] = start
    return None
