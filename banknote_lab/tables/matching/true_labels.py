"""Reading another file's labels as a model's classes, and never backwards."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.hosting.limits import MAX_CLASSES
from banknote_lab.tables.cells import NO, NUMBER_GAPS, YES, category_key, read_categories
from banknote_lab.tables.matching.banknotes import note_coding
from banknote_lab.tables.schema import Schema


def _with_synonyms(trained: dict[str, int]) -> dict[str, int]:
    """`1`, `True` and `Yes` stand for one another in a label of yes and no."""
    yes, no = ({trained[key] for key in trained.keys() & words} for words in (YES, NO))
    if trained.keys() <= YES | NO and len(yes) == len(no) == 1 and yes != no:
        return dict.fromkeys(YES, *yes) | dict.fromkeys(NO, *no)
    return trained


def read_labels(
    cells: pd.Series, schema: Schema, coding: dict[str, int] | None = None
) -> NDArray[np.float64] | None:
    """Each row's class as a number or NaN, or None if the cells hold something else.

    `coding` has the class of each key, if that is known already.
    """
    if cells.iloc[:1_000].astype("str").nunique() > 4 * MAX_CLASSES:
        return None
    label = schema.label
    trained = {category_key(v): code for code, values in enumerate(label.values) for v in values}
    values = read_categories(cells, NUMBER_GAPS - trained.keys()).values
    keys = [category_key(value) for value in values.categories]
    if coding is None and schema.banknotes:
        header = None if cells.name is None else str(cells.name)
        coding = note_coding(trained, set(keys), header, label)
    coding = coding or _with_synonyms(trained)
    labels = np.array([*(coding.get(key, np.nan) for key in keys), np.nan]).take(values.codes)
    # Under another coding a shared value may mean the opposite, as 1 does in 0/1 and 1/2.
    strange = (np.isnan(labels) & (values.codes >= 0)).sum()
    found = len({coding[key] for key in keys if key in coding})
    return labels if found and strange <= (len(labels) / 2 if found > 1 else 0) else None
