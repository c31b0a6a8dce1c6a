"""Whether rows that lie next to each other, in time or in a group, are more alike than others."""

from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.runs.splits.parts import Rows

Series = NDArray[np.float64]
"""(series, rows)."""

_FALSE_ALARMS = 0.002
_RUNS, _RUN_ROWS = 40, 150
_MOST_FEATURES = 20
_MOST_CLASSES = 8
_WINDOWS = (1, 8, 64, 512)


def in_order(places: NDArray[Any], rows: Rows) -> Rows:
    """The rows by their place. Of very many, runs of neighbours from the start to the end."""
    places = places[rows]
    if len(rows) > _RUNS * _RUN_ROWS:
        starts = np.linspace(0, len(rows) - _RUN_ROWS, _RUNS).astype(int)
        ordered = np.sort(places)
        wanted = np.isin(
            places, ordered[starts[:, np.newaxis] + np.arange(_RUN_ROWS)], kind="table"
        )
        rows, places = rows[wanted], places[wanted]
    # Ties are shuffled, since the file may be sorted by class.
    shuffled = np.random.default_rng(0).permutation(len(rows))[: 2 * _RUNS * _RUN_ROWS]
    return rows[shuffled[np.argsort(places[shuffled], kind="stable")]]


def class_dependence(codes: NDArray[np.int8], rows: Rows) -> float:
    """Above 1 if the classes of the rows before a row clearly say something about its own."""
    return _dependence(_classes(codes[rows]))


def feature_dependence(features: pd.DataFrame, codes: NDArray[np.int8], rows: Rows) -> float:
    """The same for the features' values, and for how they go with the commonest class."""
    step = (features.shape[1] - 1) // _MOST_FEATURES + 1
    values = np.array([_scores(cells.iloc[rows]) for _, cells in features.iloc[:, ::step].items()])
    return _dependence(np.vstack([values, values * _classes(codes[rows])[0]]))


def _classes(codes: NDArray[np.int8]) -> Series:
    sizes = np.bincount(codes)
    commonest = np.argsort(-sizes, kind="stable")[: min(max(len(sizes) - 1, 1), _MOST_CLASSES)]
    return (codes == commonest[:, np.newaxis]) - sizes[commonest, np.newaxis] / len(codes)


def _scores(cells: pd.Series) -> NDArray[np.float64]:
    """Ranks around 0, which no wild value can sway. A gap ranks last."""
    values = cells.cat.codes if isinstance(cells.dtype, pd.CategoricalDtype) else cells
    _, place, counts = np.unique(values.to_numpy(), return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[place] / len(values) - 0.5


def _dependence(series: Series) -> float:
    """The strongest evidence, over what chance would reach once in 500 tables.

    Each value is multiplied by the sum of the few or many before it. Without drift or serial
    dependence these products average 0, and their sum over its own standard error is about
    normal, even for a rare class.
    """
    series = series - series.mean(axis=1, keepdims=True)
    sums = np.cumsum(series, axis=1)
    windows = [window for window in _WINDOWS if window == 1 or window < series.shape[1] / 2]
    strongest = 0.0
    for window in windows:
        recent = sums.copy()
        recent[:, window:] -= sums[:, :-window]
        products = series[:, 1:] * recent[:, :-1]
        # For rare values either variance can be far too small, but not both.
        seen = np.square(products).sum(axis=1)
        expected = series.var(axis=1) * np.square(recent[:, :-1]).sum(axis=1)
        errors = np.sqrt(np.maximum(seen, expected)) + 1e-9
        strongest = max(strongest, (products.sum(axis=1) / errors).max())
    return strongest / NormalDist().inv_cdf(1 - _FALSE_ALARMS / (len(series) * len(windows)))
