"""The hidden layers' activation functions, each beside its derivative.

Every derivative is written in terms of the output A = f(Z), so Z need not be kept.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# NumPy converts a Python number anew at each call, which costs as much as a small layer's sums.
ZERO, ONE, INFINITY = (np.array(value, np.float32) for value in (0, 1, np.inf))


def tanh_slope(A: Array, out: Array) -> Array:
    """f′ = 1 − A²"""
    return np.subtract(ONE, np.square(A, out=out), out=out)


def relu(Z: Array, out: Array) -> Array:
    """f = max(Z, 0). `clip` is several times as fast as `maximum` with a scalar."""
    return Z.clip(ZERO, INFINITY, out=out)


def relu_slope(A: Array, out: Array) -> Array:
    """f′ = 1 where A > 0, else 0"""
    return np.greater(A, ZERO, out=out)


def sigmoid(Z: Array, out: Array) -> Array:
    """f = 1 / (1 + exp(−Z)). If exp overflows, 1 / ∞ = 0 is still the right answer."""
    np.exp(np.negative(Z, out=out), out=out)
    return np.divide(ONE, np.add(ONE, out, out=out), out=out)


def sigmoid_slope(A: Array, out: Array) -> Array:
    """f′ = A·(1 − A)"""
    return np.multiply(A, ONE - A, out=out)


def identity_slope(A: Array, out: Array) -> Array:
    """f = Z, so f′ = 1. Layers of these add up to one straight line, however many there are."""
    return ONE


class Activation(NamedTuple):
    """Both functions may write over their second argument, which can be the first again."""

    function: Callable[[Array, Array], Array]
    slope: Callable[[Array, Array], Array]
    gain: float
    """Starting weights of variance gain / inputs keep the signal's size from layer to layer."""


ACTIVATIONS = {
    "tanh": Activation(np.tanh, tanh_slope, gain=1),
    "relu": Activation(relu, relu_slope, gain=2),
    "sigmoid": Activation(sigmoid, sigmoid_slope, gain=4),
    "identity": Activation(np.positive, identity_slope, gain=1),
}
