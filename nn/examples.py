"""Labelled rows, and cutting them into the batches and blocks that go through the network."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import repeat

import numpy as np

from nn.activations import Array
from nn.network import Network, as_columns
from nn.passes import Block
from nn.pieces import Pieces
from nn.speed.blocks import LazyBlocks, batch_groups, spans


class Examples:
    """Some or all rows of a table X, (rows, features), with their class numbers. Subsets share X.

    `importance` says how much each row counts in the loss, unless all count alike. Each row stands
    for `mean_weight` rows of evidence against the penalty. The network is given `pieces` too.
    """

    def __init__(
        self,
        X: Array,
        labels: Array,
        importance: Array | None = None,
        mean_weight: float = 1,
        rows: Array | None = None,
        pieces: Pieces | None = None,
    ) -> None:
        self._X, self._labels, self._importance, self._rows = X, labels, importance, rows
        self.mean_weight, self._pieces = mean_weight, pieces

    def __len__(self) -> int:
        return len(self._X if self._rows is None else self._rows)

    @property
    def features(self) -> int:
        return self._X.shape[1] + self.piece_count

    @property
    def piece_count(self) -> int:
        return len(self._pieces or ())

    @property
    def labels(self) -> Array:
        return self._labels if self._rows is None else self._labels[self._rows]

    @property
    def importance(self) -> Array | None:
        whole = self._importance is None or self._rows is None
        return self._importance if whole else self._importance[self._rows]  # type: ignore[index]

    def subset(self, chosen: Array) -> "Examples":
        rows = chosen if self._rows is None else self._rows[chosen]
        return Examples(
            self._X, self._labels, self._importance, self.mean_weight, rows, self._pieces
        )

    def weighted(self, factors: Array) -> "Examples":
        """The whole table for a stack of networks, its importance times (rows, members)."""
        if self._importance is not None:
            factors = factors * self._importance.astype(factors.dtype)[:, np.newaxis]
        return Examples(self._X, self._labels, factors, self.mean_weight, None, self._pieces)

    def batches(
        self, network: Network, size: int, random: np.random.Generator
    ) -> Iterator[tuple[int, Sequence[Block]]]:
        """One epoch's mini-batches, each with its size: every row once, in a new order."""
        order = self.subset(random.permutation(len(self)))._rows
        assert order is not None
        for rows in batch_groups(order, size, network.block_rows):
            count = rows.shape[1]
            parts = [
                self.block(network, rows[:, each]) for each in spans(count, network.block_rows)
            ]
            for blocks in zip(*map(_unstack, parts), strict=True):
                yield count, blocks

    def blocks(self, network: Network) -> list[Block]:
        """The rows in the layout, precision and block size that suit the network."""
        return [self._span(network, span) for span in spans(len(self), network.block_rows)]

    def lazy_blocks(self, network: Network) -> Sequence[Block]:
        return LazyBlocks(partial(self._span, network), spans(len(self), network.block_rows))

    def block(self, network: Network, rows: Array | slice) -> Block:
        """These rows of the whole table. If they have a leading axis, so has the block."""
        dtype = network.parameters.dtype
        # `take` is much the quicker, but would first copy a table stored by columns.
        if isinstance(rows, slice) or not self._X.flags.c_contiguous:
            X = self._X[rows]
        else:
            X = self._X.take(rows, axis=0)
        importance = self._importance
        if importance is not None:
            importance = importance[rows].mT if importance.ndim > 1 else importance[rows]
            importance = importance[..., np.newaxis, :].astype(dtype, order="C")
        Y = network.output.targets(self._labels[rows], dtype)
        return Block(as_columns(X, dtype, self._pieces), Y, importance)

    def _span(self, network: Network, span: slice) -> Block:
        return self.block(network, span if self._rows is None else self._rows[span])


def _unstack(block: Block) -> Iterator[Block]:
    X, Y, importance = block
    return map(Block, X, Y, repeat(None) if importance is None else importance)
