"""A number as several straight pieces, so that a network can treat each stretch of it differently.

A piece rises from 0 to 1 between two knots, and is flat outside them (Gorishniy et al., 2022).
Pieces are made for one block of rows at a time, and never for the whole table.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from nn.activations import Array

NARROWEST = 1e-9
"""Knots lie at least this far apart, so that no piece is infinitely steep."""
_MOST_ROWS = 10_000
_TIED_PIECES = 4
"""A common value takes up no more than this many pieces' share of the rows."""

Piece = tuple[float, float, float]
"""Its lower and upper knot, and its mean over the training rows, which is taken off it."""


def cut(ordered: Array, bins: int) -> list[Piece]:
    """Up to `bins` pieces, with as many of these sorted values in each as ties allow."""
    ordered = ordered[:: len(ordered) // _MOST_ROWS + 1]
    values, counts = np.unique(ordered, return_counts=True)
    # A column that is mostly one value still needs knots among its others.
    reached = counts.clip(max=_TIED_PIECES * len(ordered) / bins).cumsum()
    knots = values[np.searchsorted(reached, np.linspace(0, reached[-1], bins + 1))]
    knots = knots[np.append(True, np.diff(knots) >= NARROWEST)]
    if len(knots) < 3:  # One piece would only repeat the number.
        return []
    lows, widths = knots[:-1, np.newaxis], np.diff(knots)[:, np.newaxis]
    means = ((ordered - lows) / widths).clip(0, 1).mean(axis=1).round(4)
    return [
        (*ends, mean) for ends, mean in zip(pairwise(knots.tolist()), means.tolist(), strict=True)
    ]


class Pieces:
    """The pieces of a table's columns, given by each column's number. They follow the columns."""

    def __init__(self, of_column: Mapping[int, Sequence[Piece]]) -> None:
        self.sources = np.array([key for key, each in of_column.items() for _ in each], np.intp)
        every = np.reshape([piece for each in of_column.values() for piece in each], (-1, 3))
        lows, highs, means = every.T[..., np.newaxis]
        self._constants = {
            np.dtype(dtype): np.array([lows, 1 / (highs - lows), means], dtype)
            for dtype in (np.float32, np.float64)
        }

    def __len__(self) -> int:
        return len(self.sources)

    def write(self, columns: Array, out: Array) -> None:
        """out = clip((x − low) / (high − low), 0, 1) − mean, from (features, rows)."""
        lows, slopes, means = self._constants[out.dtype]
        columns.take(self.sources, axis=-2, out=out, mode="clip")  # "clip" spares a copy
        out -= lows
        out *= slopes
        out.clip(0, 1, out=out)
        out -= means
