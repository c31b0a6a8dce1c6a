"""Reading another file's labels as a model's two classes, and never backwards."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.tables.cells import NO, NUMBER_GAPS, YES, category_key, loose_key, read_categories
from banknote_lab.tables.columns.banknotes import IS_FORGED, stated_classes
from banknote_lab.tables.schema import MAX_CLASSES, Schema

# Genuine comes first in each of the codings that go around.
_BANKNOTE_CODINGS = (("0", "1"), ("1", "2"), ("-1", "1"))


def _coding(keys: set[str], schema: Schema, header: str | None) -> dict[str, int]:
    """The class of each key that can be understood."""
    classes = [{category_key(value) for value in values} for values in schema.label.values]
    trained = {key: code for code, keys in enumerate(classes) for key in keys}
    if not schema.banknotes:
        for one, other in ((YES, NO), (NO, YES)):
            if len(classes) == 2 and classes[1] <= one and classes[0] <= other:
                return dict.fromkeys(one, 1) | dict.fromkeys(other, 0)
        return trained
    flipped = schema.label.genuine_is_positive
    usual = [{genuine: flipped, forged: not flipped} for genuine, forged in _BANKNOTE_CODINGS]
    if header is not None and (stated := stated_classes(header)) and not keys & {"2"}:
        trained = {key: forged != flipped for key, forged in stated.items()}
    elif (
        header is not None
        and stated_classes(schema.label.header)
        and loose_key(header) != loose_key(schema.label.header)
    ):
        trained = {}  # What 1 meant under `is_genuine` says nothing of 1 under `class`.
    # A training file that turned its coding round gives no ground for reading another.
    elif not any(coding.keys() == trained.keys() and coding != trained for coding in usual):
        trained = next((coding for coding in usual if coding.keys() == keys), trained)
    return {word: forged != flipped for word, forged in IS_FORGED.items()} | trained


def read_truth(
    cells: pd.Series, schema: Schema, forged: str | None = None
) -> NDArray[np.float64] | None:
    """1, 0 or NaN for each row, or None if the cells hold something other than the classes.

    `forged` is how the cells spell Forged, if that is known already.
    """
    if cells.iloc[:1_000].astype("str").nunique() > 4 * MAX_CLASSES:
        return None
    classes = {category_key(value) for values in schema.label.values for value in values}
    values = read_categories(cells, NUMBER_GAPS - classes).values
    keys = [category_key(value) for value in values.categories]
    coding = _coding(set(keys), schema, None if cells.name is None else str(cells.name))
    if forged is not None and len(keys) == 2:
        flipped = schema.label.genuine_is_positive
        coding = {key: (key == category_key(forged)) != flipped for key in keys}
    labels = np.array([*(coding.get(key, np.nan) for key in keys), np.nan]).take(values.codes)
    # Under another coding a shared value may mean the opposite, as 1 does in 0/1 and 1/2.
    strange = (np.isnan(labels) & (values.codes >= 0)).sum()
    both = len(np.unique(labels[~np.isnan(labels)])) > 1
    return None if strange > (len(labels) / 2 if both else 0) else labels
