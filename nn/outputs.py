"""The last layer: one sigmoid unit for two classes, or a softmax over a unit for each class.

Each turns the layer's sums Z, the logits, into probabilities A, and each has the cost −log A of
the row's own class. The cost is worked out from Z, since A may round to 0, which has no log.
Its derivative is dZ = A − Y for both, so one backward pass serves both.

Z is (units, rows), after any leading axis of members.
"""

import numpy as np
from numpy.typing import DTypeLike

from nn.activations import ONE, Array, sigmoid

# Beyond these logits a probability is 0 or 1 for all purposes. Stopping there keeps exp from
# overflowing, and from producing subnormal numbers, which are slow.
_LIMITS = {
    np.dtype(dtype): (np.array(-limit, dtype), np.array(limit, dtype))
    for dtype, limit in [(np.float32, 30), (np.float64, 300)]
}
_SIGNS = np.array([1, -1], np.float32)


class Sigmoid:
    """A = 1 / (1 + exp(−Z)) is the probability of class 1."""

    def targets(self, labels: Array, dtype: DTypeLike) -> Array:
        """Y as signs, (1, rows): +1 for class 0 and −1 for class 1."""
        return _SIGNS.take(labels[..., np.newaxis, :])

    def activate(self, Z: Array) -> Array:
        return sigmoid(Z, np.empty_like(Z))

    def probabilities(self, Z: Array) -> Array:
        A = self.activate(Z)
        return np.concatenate([ONE - A, A], axis=-2)

    def log_probabilities(self, Z: Array) -> Array:
        return -np.logaddexp(0, np.concatenate([Z, -Z], axis=-2))

    def cost(self, Z: Array, signs: Array) -> tuple[Array, Array]:
        """Each row's cost, and dZ = A − Y.

        u = sign·Z is the logit of the *wrong* class. The cost is then log(1 + exp(u)), and A − Y
        is the wrong class's probability, with the sign. Both stay exact when A rounds to 0 or 1.
        """
        u = signs * Z
        odds = np.exp(u.clip(*_LIMITS[Z.dtype]))
        total = ONE + odds
        # In float32, log is quicker. In float64, log1p keeps the digits for a gradient check.
        costs = np.log(total) if Z.itemsize == 4 else np.log1p(odds)
        dZ = odds
        dZ /= total
        dZ *= signs
        return np.maximum(costs, u, out=costs), dZ  # where u was clipped, the cost is u


class Softmax:
    """A = exp(Z) / Σ exp(Z) is the probability of each class."""

    def __init__(self, classes: int) -> None:
        self._classes = np.arange(classes)[:, np.newaxis]

    def targets(self, labels: Array, dtype: DTypeLike) -> Array:
        """Y, (classes, rows): 1 for the row's own class, and 0 for the others."""
        return (labels[..., np.newaxis, :] == self._classes).astype(dtype)

    def activate(self, Z: Array) -> Array:
        E = np.exp(_largest_at_zero(Z))
        return E / E.sum(axis=-2, keepdims=True)

    probabilities = activate

    def log_probabilities(self, Z: Array) -> Array:
        Z = _largest_at_zero(Z)
        return Z - np.log(np.exp(Z).sum(axis=-2, keepdims=True))

    def cost(self, Z: Array, Y: Array) -> tuple[Array, Array]:
        """Each row's cost, log Σ exp(Z) − Z of its own class, and dZ = A − Y."""
        Z = _largest_at_zero(Z)
        own = np.einsum("...kr,...kr->...r", Y, Z)[..., np.newaxis, :]  # Σ Y∘Z over the classes
        A = np.exp(Z.clip(*_LIMITS[Z.dtype], out=Z), out=Z)
        total = A.sum(axis=-2, keepdims=True)
        A /= total
        costs, dZ = np.log(total) - own, np.subtract(A, Y, out=A)
        return (costs, dZ) if Z.itemsize == 4 else _with_every_digit(costs, dZ, Y)


Output = Sigmoid | Softmax


def output_units(classes: int) -> int:
    return 1 if classes == 2 else classes


def output_of(units: int) -> Output:
    return Sigmoid() if units == 1 else Softmax(units)


def _largest_at_zero(Z: Array) -> Array:
    """Shifting all of a row's logits changes no probability, and exp can then not overflow."""
    return Z - Z.max(axis=-2, keepdims=True)


def _with_every_digit(costs: Array, dZ: Array, Y: Array) -> tuple[Array, Array]:
    """For checking by hand: as the own class's A nears 1, 1 − A is best had from the others."""
    others = dZ * (1 - Y)
    wrong = others.sum(axis=-2, keepdims=True)
    return np.where(wrong < 0.5, -np.log1p(-np.minimum(wrong, 0.5)), costs), others - Y * wrong
