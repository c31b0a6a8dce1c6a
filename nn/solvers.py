"""The update: gradient descent, Adam and Muon, three rules for turning a gradient into a step.

Each keeps what it remembers of earlier steps, and is handed the rest, so that the rate can change
from one step to the next.
"""

import math

import numpy as np

from nn.activations import Array


class GradientDescent:
    """velocity ← momentum·velocity + gradient;  θ ← θ − rate·velocity"""

    def __init__(self, parameters: Array, momentum: float = 0) -> None:
        self.momentum = momentum
        self.velocity = np.zeros_like(parameters)

    def update(self, parameters: Array, gradient: Array, rate: float) -> None:
        self.velocity = self.momentum * self.velocity + gradient if self.momentum else gradient
        parameters -= rate * self.velocity


class Adam:
    """θ ← θ − rate·mean / (√square + ε), from running means of the gradient and of its square.

    Each parameter so moves at about `rate`, however large its gradient (Kingma and Ba, 2015).
    """

    MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8

    def __init__(self, parameters: Array) -> None:
        self.mean = np.zeros_like(parameters)
        self.square = np.zeros_like(parameters)
        self.steps = 0

    def update(self, parameters: Array, gradient: Array, rate: float) -> None:
        self.steps += 1
        self.mean += (1 - self.MEAN_DECAY) * (gradient - self.mean)
        self.square += (1 - self.SQUARE_DECAY) * (gradient * gradient - self.square)
        # Both means start at zero, which makes them too small at first.
        correction = math.sqrt(1 - self.SQUARE_DECAY**self.steps) / (
            1 - self.MEAN_DECAY**self.steps
        )
        parameters -= rate * correction * self.mean / (np.sqrt(self.square) + self.EPSILON)
        if self.steps % 100 == 0:
            _flush(parameters, self.mean)


class Muon:
    """velocity ← momentum·velocity + gradient;  W ← W − rate·(the velocity, evened out)

    It steps a layer's matrix as a whole. A gradient is mostly a few strong directions, and evening
    out its singular values lets the weak ones be learned too (Jordan et al., 2024).
    """

    ROUNDS = 3
    CURVE = (3.4445, -4.775, 2.0315)
    """s ← a·s + b·s³ + c·s⁵ moves any singular value s between 0 and 1 towards 1."""

    def __init__(self, matrix: Array, momentum: float) -> None:
        self.momentum = momentum
        self.velocity = np.zeros_like(matrix)
        self._identity = np.eye(min(matrix.shape[-2:]), dtype=matrix.dtype)
        self.steps = 0

    def update(self, matrix: Array, gradient: Array, rate: float) -> None:
        self.steps += 1
        if self.steps % 100 == 0:
            _flush(self.velocity)
        self.velocity *= self.momentum
        self.velocity += gradient
        ahead = self.momentum * self.velocity  # Nesterov's look one step ahead
        ahead += gradient
        if ahead.shape[-2] < ahead.shape[-1]:
            matrix, ahead = matrix.mT, ahead.mT
        # The root makes each weight move by about `rate`, as Adam's does.
        matrix -= ahead @ (rate * math.sqrt(ahead.shape[-2]) * self._evener(ahead))

    def _evener(self, G: Array) -> Array:
        """Q, such that the singular values of G·Q are about 1. It takes only the small GᵀG."""
        square = G.mT @ G
        size = np.sqrt((square * square).sum(axis=(-2, -1), keepdims=True)) + 1e-18
        square /= size
        Q = factor = self._factor(square)
        for _ in range(self.ROUNDS - 1):
            square = factor @ square @ factor
            factor = self._factor(square)
            Q = Q @ factor
        return Q / np.sqrt(size)

    def _factor(self, square: Array) -> Array:
        a, b, c = self.CURVE
        return a * self._identity + b * square + c * (square @ square)


def _flush(*arrays: Array) -> None:
    """An unused weight and its memory fade away, into subnormal numbers, which are slow."""
    for values in arrays:
        values[np.abs(values) < 1e-15] = 0
