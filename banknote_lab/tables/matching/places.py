"""Where a model's columns are in another table."""

from dataclasses import dataclass

import pandas as pd

from banknote_lab.tables.cells import position_name

Positions = dict[str, int]
"""The position of each of a model's columns, by name."""


@dataclass(frozen=True)
class Located:
    places: Positions
    by: str | None = None
    """What the columns were matched by, unless it was their names."""
    coding: dict[str, int] | None = None
    """The class of each of the label's values, if the rows themselves showed that."""


def is_headerless(frame: pd.DataFrame) -> bool:
    """Whether the names only count the columns, as those of `read_table` or a NumPy array do."""
    names, places = list(frame.columns), range(frame.shape[1])
    return names in (list(places), [position_name(place) for place in places])
