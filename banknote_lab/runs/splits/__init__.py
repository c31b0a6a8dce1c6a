"""Which rows train the model, and which are kept back to test it."""

from banknote_lab.runs.splits.choosing import split_rows
from banknote_lab.runs.splits.intervals import effective_tests
from banknote_lab.runs.splits.parts import Rows, Split, sample_rows, split_sizes, used_features
from banknote_lab.runs.splits.relations import split_columns
from banknote_lab.runs.splits.times import DateOrderNeeded

__all__ = [
    "DateOrderNeeded",
    "Rows",
    "Split",
    "effective_tests",
    "sample_rows",
    "split_columns",
    "split_rows",
    "split_sizes",
    "used_features",
]
