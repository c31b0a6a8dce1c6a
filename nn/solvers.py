"""The update: gradient descent and Adam, two rules for turning a gradient into a step.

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
            # An unused weight and its mean fade away, into subnormal numbers, which are slow.
            for values in (parameters, self.mean):
                values[np.abs(values) < 1e-15] = 0
