"""The random split. Its rows are those of scikit-learn's `train_test_split` with the same seed."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.runs.splits.parts import Rows
from banknote_lab.settings import Settings

FEWEST_TO_LEARN = 2
"""The training rows that a class needs."""


def shuffled_split(codes: NDArray[np.int8], settings: Settings) -> tuple[Rows, Rows]:
    """(train, test). Links repeat a split, so the draws and their order must never change."""
    random = np.random.RandomState(settings.split_seed)
    tests = math.ceil(settings.test_share * len(codes))
    if not settings.stratify:
        rows = random.permutation(len(codes)).astype(np.int32)
        return rows[tests:], rows[:tests]
    if tests < 2:
        raise InputError("Too few test rows to hold two classes. Raise the test share.")
    # Classes in the order of their first rows keep the split the same whichever is positive.
    classes = [np.flatnonzero(codes == code).astype(np.int32) for code in pd.unique(codes)]
    sizes = np.array([len(rows) for rows in classes])
    kept = _apportion(sizes, len(codes) - tests, random)
    _apportion(sizes - kept, tests, random)  # It can only give the rest, but may use up a draw.
    parts = [
        np.split(random.permutation(rows), [max(count, FEWEST_TO_LEARN)])
        for rows, count in zip(classes, kept, strict=True)
    ]
    train, test = (random.permutation(np.concatenate(side)) for side in zip(*parts, strict=True))
    return train, test


def _apportion(
    sizes: NDArray[np.int64], total: int, random: np.random.RandomState
) -> NDArray[np.int64]:
    """Whole numbers in proportion to `sizes`. The largest remainders round up, and ties by lot."""
    remainders, wholes = np.modf(sizes / sizes.sum() * total)
    for remainder in np.unique(remainders)[::-1]:
        if missing := total - int(wholes.sum()):
            wholes[random.permutation(np.flatnonzero(remainders == remainder))[:missing]] += 1
    return wholes.astype(np.int64)
