"""Cutting the training rows into groups of like rows, for the summaries that a model keeps."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from banknote_lab.models.metrics import Codes, Floats

Members = NDArray[np.intp]


def groups_of(points: Floats, codes: Codes, most: int, fewest_rows: int) -> list[Members]:
    """Each class, halved again and again across its longest axis. A class is at least one group."""
    classes = [np.flatnonzero(codes == code) for code in np.unique(codes)]
    cuts = max(most // len(classes), 1).bit_length() - 1
    return [group for rows in classes for group in _halves(points, rows, cuts, fewest_rows)]


def _halves(points: Floats, rows: Members, cuts: int, fewest_rows: int) -> Iterator[Members]:
    if cuts == 0 or len(rows) < 2 * fewest_rows:
        yield rows
        return
    order = np.argsort(_along_longest_axis(points[rows]), kind="stable")
    for half in np.array_split(rows[order], 2):
        yield from _halves(points, half, cuts - 1, fewest_rows)


def _along_longest_axis(points: Floats) -> Floats:
    """By power iteration, which on a wide table is far quicker than finding every axis."""
    offsets = points - points.mean(axis=0)
    axis = offsets[np.einsum("rf,rf->r", offsets, offsets).argmax()]
    for _ in range(6):
        axis = (offsets @ axis) @ offsets
        axis /= np.linalg.norm(axis) or 1
    return offsets @ axis


def standardised(numbers: Floats) -> tuple[Floats, Floats, Floats]:
    """The points, and each column's centre and scale. A constant column has scale 1."""
    center, spread = numbers.mean(axis=0), numbers.std(axis=0)
    scale = np.where((np.ptp(numbers, axis=0) > 0) & (spread > 0), spread, 1.0)
    return (numbers - center) / scale, center, scale
