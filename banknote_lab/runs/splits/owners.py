"""Features that act as an ID under a name that does not say so, such as `household`."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.models.metrics import Codes, Floats

STRETCHES, STRETCH_ROWS = 10, 500
"""Neighbours are looked at together, since an owner's rows often are."""
FEWEST_OWNERS, OWNERS_PER_CLASS = 20, 4
MOST_ROWS_EACH = 25
"""Codes with more rows than this on average are kinds, which new rows will have too."""
LARGEST_SHARE = 0.2
MOST_MIXED = 0.05
"""How often two rows of an owner may differ in class, as a share of how often any two do."""
FEWEST_TURNS = 8
"""From one code to the next, the class comes and goes. Along an age or a size it seldom turns."""


def owner_columns(features: pd.DataFrame, codes: Codes, rows: NDArray[np.intp]) -> list[str]:
    """Columns of many codes, each of which has one class. Only `rows` are looked at."""
    stretches = [part[:STRETCH_ROWS] for part in np.array_split(rows, STRETCHES)]
    rows = np.concatenate(stretches)
    return [
        str(name)
        for name, cells in features.iloc[rows].items()
        if (owners := _as_codes(cells)) is not None
        and _fix_the_class(owners, codes[rows])
        and len(features) <= MOST_ROWS_EACH * features[name].nunique()
    ]


def _as_codes(cells: pd.Series) -> Floats | None:
    """Text with digits, or whole numbers whose rows lie together. A gap is NaN."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        names = cells.cat.categories
        if len(names) < FEWEST_OWNERS or names[:200].str.contains(r"\d").mean() < 0.9:
            return None
        return np.where(cells.cat.codes < 0, np.nan, cells.cat.codes)
    values = cells.to_numpy()
    filled = values[~np.isnan(values)]
    if (filled != np.floor(filled)).any():
        return None
    runs = 1 + np.count_nonzero(filled[1:] != filled[:-1])
    return values if runs <= 1.1 * len(pd.unique(filled)) else None


def _fix_the_class(owners: Floats, codes: Codes) -> bool:
    order = np.argsort(owners, kind="stable")[: np.count_nonzero(~np.isnan(owners))]
    owners, codes = owners[order], codes[order]
    sizes = np.unique(owners, return_counts=True)[1]
    fewest = max(FEWEST_OWNERS, OWNERS_PER_CLASS * len(np.unique(codes)))
    if np.count_nonzero(sizes > 1) < fewest or sizes.max() > LARGEST_SHARE * len(owners):
        return False
    same_owner, turns = owners[1:] == owners[:-1], codes[1:] != codes[:-1]
    by_chance = same_owner.sum() * (1 - np.sum((np.bincount(codes) / len(codes)) ** 2))
    return bool(
        by_chance >= FEWEST_OWNERS
        and np.count_nonzero(turns & same_owner) <= MOST_MIXED * by_chance
        and np.count_nonzero(turns & ~same_owner) >= FEWEST_TURNS
    )
