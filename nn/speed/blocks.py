"""Cutting a table into blocks of rows, small enough for every layer to stay in the cache."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from nn.activations import Array

Item = TypeVar("Item")

_BLOCK_VALUES = 2**18
_FEWEST_BLOCK_ROWS = 256


def block_rows(sizes: Sequence[int], members: int) -> int:
    """The most rows in a block, for this many networks of these sizes."""
    values_per_row = members * (sum(sizes) + 4 * sizes[-1])  # the cost takes a few too
    return max(_FEWEST_BLOCK_ROWS, _BLOCK_VALUES // values_per_row // 64 * 64)


def spans(rows: int, most: int) -> list[slice]:
    """The rows as one block, or as an even number of like blocks for two threads to share."""
    if rows <= most:
        return [slice(0, rows)]
    count = 2 * math.ceil(rows / (2 * most))
    size = 16 * math.ceil(rows / (16 * count))  # whole cache lines
    return [slice(start, start + size) for start in range(0, rows, size)]


def batch_groups(order: Array, size: int, most: int) -> Iterator[Array]:
    """Row numbers as (batches, rows), a block's worth at a time: fetching them together is quicker.

    A last, shorter batch comes on its own.
    """
    whole = len(order) // size
    batches, together = order[: whole * size].reshape(whole, size), max(1, most // size)
    for start in range(0, whole, together):
        yield batches[start : start + together]
    if len(order) % size:
        yield order[np.newaxis, whole * size :]


class LazyBlocks(Sequence[Item]):
    """Blocks that are each made when asked for. For one pass, that spares a copy of the table."""

    def __init__(self, make: Callable[[slice], Item], spans: list[slice]) -> None:
        self._make, self._spans = make, spans

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, index: Any) -> Any:
        return self._make(self._spans[index])
