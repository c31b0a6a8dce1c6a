"""A network's weights, and predicting with them."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nn.activations import ACTIVATIONS, Array
from nn.outputs import output_of
from nn.passes import forward
from nn.pieces import Pieces
from nn.speed import blocks
from nn.speed.threads import one_blas_thread
from nn.speed.workspace import Workspace


def weight_count(sizes: Sequence[int]) -> int:
    """The weights and biases in a network of these sizes, its inputs and outputs included."""
    return sum(units * (inputs + 1) for inputs, units in pairwise(sizes))


def as_columns(X: Array, dtype: DTypeLike, pieces: Pieces | None = None) -> Array:
    """Turn a table's (rows, features) into the first layer's input, (features + 1, rows)."""
    *stack, rows, features = X.shape
    inputs = np.empty((*stack, features + len(pieces or ()) + 1, rows), dtype)
    inputs[..., :features, :] = X.mT
    if pieces:
        pieces.write(inputs[..., :features, :], inputs[..., features:-1, :])
    inputs[..., -1, :] = 1
    return inputs


class Network:
    """Layers of `sizes` units, from the inputs to one sigmoid unit or a softmax over several.

    All weights and biases lie in one vector, `parameters`, which is all that a solver sees.
    `weights` views the same memory as one (out, in + 1) matrix [W | b] for each layer.

    Parameters of shape (members, weights) make a stack of networks. Every matrix and every
    prediction then has that leading axis too. Predictions are in X's precision.
    """

    def __init__(self, sizes: Sequence[int], activation: str, parameters: Array) -> None:
        self.sizes = tuple(sizes)
        self.activation = activation
        self.output = output_of(self.sizes[-1])
        self.parameters = parameters
        self.weights = self.as_matrices(parameters)
        self.block_rows = blocks.block_rows(self.sizes, self.members)

    @classmethod
    def from_layers(
        cls, coefs: Sequence[ArrayLike], intercepts: Sequence[ArrayLike], activation: str
    ) -> Self:
        """Copy each layer's (in, out) weights and (out,) biases, as scikit-learn shapes them."""
        if activation not in ACTIVATIONS:
            raise ValueError(f"activation must be one of {', '.join(ACTIVATIONS)}.")
        matrices, biases = [np.asarray(W) for W in coefs], [np.asarray(b) for b in intercepts]
        sizes = [len(W) for W in matrices if W.ndim == 2] + [b.size for b in biases[-1:]]
        if (
            not matrices
            or [W.shape for W in matrices] != list(pairwise(sizes))
            or [b.shape for b in biases] != [(units,) for units in sizes[1:]]
            or sizes[-1] in (0, 2)
        ):
            raise ValueError(
                "The layers' shapes must follow on from each other, and end in one unit for two "
                "classes, or in a unit for each of three or more."
            )
        layers = [np.vstack([W, b]).ravel() for W, b in zip(matrices, biases, strict=True)]
        return cls(sizes, activation, as_floats(np.concatenate(layers)))

    @classmethod
    def start(
        cls, sizes: Sequence[int], activation: str, init: str, random: np.random.RandomState
    ) -> Self:
        """An untrained float32 network with "scaled", "small" or "zeros" weights, and biases 0."""
        network = cls(sizes, activation, np.zeros(weight_count(sizes), np.float32))
        gain = ACTIVATIONS[activation].gain
        for W in network.coefs:
            inputs, units = W.shape
            spread = {"scaled": np.sqrt(gain / inputs), "small": 0.01, "zeros": 0}[init]
            W += random.randn(units, inputs).T * spread
        return network

    def as_matrices(self, vector: Array) -> list[Array]:
        """View a vector laid out like `parameters` as one (out, in + 1) matrix for each layer."""
        matrices, start = [], 0
        for inputs, units in pairwise(self.sizes):
            end = start + units * (inputs + 1)
            matrices.append(vector[..., start:end].reshape(*vector.shape[:-1], -1, units).mT)
            start = end
        return matrices

    def astype(self, dtype: DTypeLike) -> "Network":
        """A copy in the given precision."""
        return Network(self.sizes, self.activation, self.parameters.astype(dtype))

    def copy(self) -> "Network":
        return self.astype(self.parameters.dtype)

    @property
    def members(self) -> int:
        return math.prod(self.parameters.shape[:-1])

    def member(self, number: int) -> "Network":
        """One network of a stack, sharing its memory. A lone network is its own member 0."""
        return Network(self.sizes, self.activation, np.atleast_2d(self.parameters)[number])

    @classmethod
    def stack(cls, members: Sequence["Network"]) -> Self:
        """A copy of networks that have one shape."""
        parameters = np.array([member.parameters for member in members])
        return cls(members[0].sizes, members[0].activation, parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        # Copied on their own, `weights` would no longer be views of `parameters`.
        return Network, (self.sizes, self.activation, self.parameters)

    @property
    def classes(self) -> int:
        return max(2, self.sizes[-1])

    @property
    def coefs(self) -> list[Array]:
        """Each layer's weights, (in, out)."""
        return [W[..., :-1].mT for W in self.weights]

    @property
    def intercepts(self) -> list[Array]:
        """Each layer's biases, (out,)."""
        return [W[..., -1] for W in self.weights]

    def logits(self, X: ArrayLike) -> Array:
        """The last layer's sums: the log-odds of class 1, (rows,), or else (rows, classes)."""
        return self._last_layer(X, lambda A, Z: Z)

    def probabilities(self, X: ArrayLike) -> Array:
        """The last layer's output: the probability of class 1, (rows,), or else (rows, classes)."""
        return self._last_layer(X, lambda A, Z: self.output.activate(Z))

    def class_probabilities(self, X: ArrayLike) -> Array:
        """The probability of each class, (rows, classes), for X of (rows, features)."""
        return self._collect(X, self.classes, lambda A, Z: self.output.probabilities(Z))

    def class_log_probabilities(self, X: ArrayLike) -> Array:
        """Their logs, which stay finite where a probability rounds to 0."""
        return self._collect(X, self.classes, lambda A, Z: self.output.log_probabilities(Z))

    def first_layer(self, X: ArrayLike) -> Array:
        """The first layer's activations, (rows, units): with no hidden layer, the output's."""
        return self._collect(
            X, self.sizes[1], lambda A, Z: A[1][..., :-1, :] if A[1:] else self.output.activate(Z)
        )

    def _last_layer(self, X: ArrayLike, read: Callable[[list[Array], Array], Array]) -> Array:
        values = self._collect(X, self.sizes[-1], read)
        return values[..., 0] if self.sizes[-1] == 1 else values

    @np.errstate(all="ignore")
    def _collect(
        self, table: ArrayLike, width: int, read: Callable[[list[Array], Array], Array]
    ) -> Array:
        """(rows, width): what `read` takes from the forward pass, block by block."""
        X = as_floats(table)
        if X.ndim != 2 or X.shape[1] != self.sizes[0]:
            raise ValueError(f"X must have shape (rows, {self.sizes[0]}), not {X.shape}.")
        weights = [W.astype(X.dtype, copy=False) for W in self.weights]
        f = ACTIVATIONS[self.activation]
        values = np.empty((*self.parameters.shape[:-1], width, len(X)), X.dtype)

        def fill(span: slice, work: Workspace) -> tuple[()]:
            values[..., span] = read(*forward(weights, f, as_columns(X[span], X.dtype), work))
            return ()

        # One row is too little for BLAS to share out, and too quick to pay for holding it.
        with one_blas_thread() if len(X) > 1 else nullcontext():
            Workspace().add_up(fill, blocks.spans(len(X), self.block_rows))
        return values.mT


def as_floats(values: ArrayLike) -> Array:
    """float32 stays as it is; everything else becomes float64."""
    array = np.asarray(values)
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
