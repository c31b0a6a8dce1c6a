"""Rows that are copies of one another, as against rows that are alike by chance."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.hosting.limits import MIN_ROWS
from banknote_lab.runs.splits.parts import Rows, sample_rows

Keys = NDArray[np.uint64]

_JUDGED_ROWS = 2_000
_COUNTED_ROWS = 20_000
_SEARCHED_CELLS = 2_000_000
_ALLOWANCE = 3
"""Real columns depend on each other, so chance may give this many times the twins reckoned."""
_COMMONPLACE = 20
"""A row this many times as common as is usual in its class, such as all zeros, will recur."""


def find_copies(features: pd.DataFrame, codes: NDArray[np.int8], least: float) -> Rows | None:
    """A number for each row, shared by copies, if they are the `least` share of some class.

    The class is judged as a whole: it holds copies if clearly more of its rows have a twin than
    would by chance. Twins that differ in their class are no evidence of copying.
    """
    columns, keys = _keyed(features)
    if len(columns) < 2:
        return None
    ordered = np.sort(keys)
    if not (ordered[1:] == ordered[:-1]).any():
        return None

    pattern = pd.factorize(keys)[0]
    sizes = np.bincount(pattern)
    if len(sizes) < MIN_ROWS:
        return None
    # Some row of each pattern stands for it.
    class_of = np.empty(len(sizes), codes.dtype)
    class_of[pattern] = codes
    usual = pd.Series(sizes).groupby(class_of).transform("median").to_numpy()
    repeated = (sizes > 1) & (sizes <= _COMMONPLACE * usual)
    agreed = np.bincount(pattern, codes != class_of[pattern]) == 0
    twinned = (repeated & agreed)[pattern]
    if (np.bincount(codes, twinned) <= least * np.bincount(codes)).all():
        return None

    judged = sample_rows(np.arange(len(codes), dtype=np.int32), codes, _JUDGED_ROWS)
    by_chance = _twinned_by_chance(columns, keys, ordered, judged)
    rows, found, expected = (
        np.bincount(codes[judged], weights) for weights in (None, twinned[judged], by_chance)
    )
    if (found <= expected + np.maximum(least * rows, _luck(expected))).all():
        return None
    alone = len(sizes) + np.arange(len(codes))
    return np.where(repeated[pattern], pattern, alone).astype(np.int32)


def count_repeated(features: pd.DataFrame, start: int) -> int:
    """How many rows from `start` on repeat one before it, or 0 if chance explains them."""
    columns, keys = _keyed(features.loc[:, features.iloc[start:].notna().any()])
    repeated = _count(np.sort(keys[:start]), keys[start:]) > 0
    if len(columns) < 2 or not repeated.any():
        return 0
    judged = np.arange(start, len(keys), len(repeated) // _JUDGED_ROWS + 1, dtype=np.int32)
    expected = _twinned_by_chance(columns, keys, np.sort(keys), judged).sum()
    return int(repeated.sum()) if repeated[judged - start].sum() > expected + _luck(expected) else 0


def _luck(expected: NDArray[Any]) -> NDArray[np.float64]:
    """Three standard errors of a count of twins. They come in pairs, which doubles its variance."""
    return 3 * np.sqrt(2 * expected + 1)


def _keyed(features: pd.DataFrame) -> tuple[list[NDArray[np.generic]], Keys]:
    """The columns that tell rows apart, and a key for each row that equal rows share."""
    columns = [_bits(cells) for _, cells in features.items() if not _numbers_rows(cells)]
    keys = np.zeros(len(features), np.uint64)
    for place, column in enumerate(columns):
        keys += _mixed(column, place)
    return columns, keys


def _numbers_rows(cells: pd.Series) -> bool:
    """Whether a feature gives each row a whole number of its own, as a row ID does."""
    if cells.dtype.kind != "f":
        return False
    values = cells.to_numpy()
    start = values[:_JUDGED_ROWS]
    return bool((start == np.floor(start)).all()) and all(
        len(np.unique(part)) == len(part) for part in (start, values)
    )


def _bits(cells: pd.Series) -> NDArray[np.generic]:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.codes.to_numpy()
    return cells.to_numpy(np.float64).view(np.uint64)


def _mixed(column: NDArray[np.generic], place: int) -> Keys:
    """A hash of each cell. A row's key is their sum, so one column is easily taken out again."""
    keys = column.astype(np.uint64)
    keys += np.uint64((place + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for _ in range(2):
        keys ^= keys >> np.uint64(32)
        keys *= np.uint64(0xD6E8FEB86659FD93)
    return keys


def _count(ordered: NDArray[np.generic], wanted: NDArray[np.generic]) -> NDArray[np.intp]:
    return np.searchsorted(ordered, wanted, "right") - np.searchsorted(ordered, wanted)


def _twinned_by_chance(
    columns: list[NDArray[np.generic]], keys: Keys, ordered: Keys, judged: Rows
) -> NDArray[np.float64]:
    """How likely each judged row is to have a twin, going by the rows that differ from it.

    Independent columns would give it twins by the product of its values' shares. Where they
    depend on each other, the rows that miss it by one column tell more. The larger figure counts.
    """
    counted = np.random.default_rng(0).choice(len(keys), min(len(keys), _COUNTED_ROWS), False)
    own = _count(np.sort(keys[counted]), keys[judged])
    twins = _count(ordered, keys[judged])
    independent, near = np.full(len(judged), float(len(keys))), np.zeros(len(judged))
    step = len(keys) * len(columns) // _SEARCHED_CELLS + 1
    for place, column in enumerate(columns):
        alike = _count(np.sort(column[counted]), column[judged]) - own
        others = len(counted) - own + 1
        independent *= alike / others
        if place % step == 0:
            without = keys - _mixed(column, place)
            misses = _count(np.sort(without), without[judged]) - twins
            near = np.maximum(near, misses * alike / (others - alike))
    return -np.expm1(-_ALLOWANCE * np.maximum(independent, near))


def joined(first: Rows, second: Rows) -> Rows:
    """The smallest groups that keep together all that either numbering does."""
    root = np.arange(len(first), dtype=np.int32)
    while True:
        before = root.copy()
        for groups in (first, second):
            lowest = np.full(groups.max() + 1, len(root), np.int32)
            np.minimum.at(lowest, groups, root)
            np.minimum.at(root, root.copy(), lowest[groups])
            while not np.array_equal(root, higher := root[root]):
                root = higher
        if np.array_equal(root, before):
            return root
