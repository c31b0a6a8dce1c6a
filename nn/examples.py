"""Labelled rows, and cutting them into the batches and blocks that go through the network."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from nn.activations import Array
from nn.network import Network, as_columns
from nn.passes import Block
from nn.speed.blocks import LazyBlocks, spans


class Examples:
    """Some or all rows of a table X, (rows, features), with their class numbers. Subsets share X.

    `importance` says how much each row counts in the loss, unless all count alike. Each row stands
    for `mean_weight` rows of evidence against the penalty.
    """

    def __init__(
        self,
        X: Array,
        labels: Array,
        importance: Array | None = None,
        mean_weight: float = 1,
        rows: Array | None = None,
    ) -> None:
        self._X, self._labels, self._importance, self._rows = X, labels, importance, rows
        self.mean_weight = mean_weight

    def __len__(self) -> int:
        return len(self._X if self._rows is None else self._rows)

    @property
    def features(self) -> int:
        return self._X.shape[1]

    @property
    def labels(self) -> Array:
        return self._labels if self._rows is None else self._labels[self._rows]

    @property
    def importance(self) -> Array | None:
        whole = self._importance is None or self._rows is None
        return self._importance if whole else self._importance[self._rows]  # type: ignore[index]

    def subset(self, chosen: Array) -> "Examples":
        rows = chosen if self._rows is None else self._rows[chosen]
        return Examples(self._X, self._labels, self._importance, self.mean_weight, rows)

    def batches(self, size: int, random: np.random.Generator) -> Iterator["Examples"]:
        """One epoch's mini-batches: every row once, in a new order."""
        order = random.permutation(len(self))
        for start in range(0, len(order), size):
            yield self.subset(order[start : start + size])

    def blocks(self, network: Network) -> list[Block]:
        """The rows in the layout, precision and block size that suit the network."""
        return [self._block(network, span) for span in spans(len(self), network.block_rows)]

    def lazy_blocks(self, network: Network) -> Sequence[Block]:
        return LazyBlocks(partial(self._block, network), spans(len(self), network.block_rows))

    def _block(self, network: Network, span: slice) -> Block:
        dtype = network.parameters.dtype
        rows = span if self._rows is None else self._rows[span]
        # `take` is much the quicker, but would first copy a table stored by columns.
        taking = not isinstance(rows, slice) and self._X.flags.c_contiguous
        X = self._X.take(rows, axis=0) if taking else self._X[rows]  # type: ignore[arg-type]
        importance = self._importance
        if importance is not None:
            importance = importance[rows][np.newaxis].astype(dtype, copy=False)
        Y = network.output.targets(self._labels[rows], dtype)
        return Block(as_columns(X, dtype), Y, importance)
