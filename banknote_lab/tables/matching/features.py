"""The older names of `rows`, which go once nothing imports them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.tables.cells import category_key
from banknote_lab.tables.files.separators import split_line
from banknote_lab.tables.matching.rows import match_rows as match
from banknote_lab.tables.numerals import parse_number
from banknote_lab.tables.schema import Schema

__all__ = ["category_key", "match", "parse_number", "position_note", "split_line", "true_labels"]


def position_note(frame: pd.DataFrame, schema: Schema, names: Sequence[str]) -> str | None:
    return next(iter(match(frame, schema, names).notes), None)


def true_labels(frame: pd.DataFrame, schema: Schema) -> NDArray[np.float64] | None:
    return match(frame, schema, []).labels
