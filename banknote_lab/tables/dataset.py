"""A table that is ready to train on."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from banknote_lab.tables.files.layout import Layout
from banknote_lab.tables.schema import Schema

Role = Literal["label", "number", "category", "id", "date", "ignore"]
CHOOSABLE_ROLES: tuple[Role, ...] = ("number", "category", "id", "date", "ignore")


@dataclass(frozen=True)
class ColumnRole:
    """What was made of one column of a file, and why."""

    header: str
    role: Role
    reason: str


@dataclass(frozen=True, eq=False)
class Dataset:
    features: pd.DataFrame
    """Rows numbered from 0. Each column is float64 or a categorical of text; a gap is NaN."""
    labels: pd.Series
    """A categorical of the class names. Of two, the negative class comes first."""
    schema: Schema
    name: str
    notes: list[str] = field(default_factory=list)
    """What was left out, changed or looks wrong, as plain text."""
    bundled: str | None = None
    """The name that `bundled_dataset` knows it by, unless it came from a file."""
    generated_with: Mapping[str, float] = field(default_factory=dict)
    """The `noise` and `rows` that `bundled_dataset` needs, where they are not the usual ones."""
    roles: tuple[ColumnRole, ...] = ()
    """Every column of the file, in order."""
    ids: Mapping[str, pd.Series] = field(default_factory=dict)
    """The columns that name a row or its owner. They are no features, but can shape the split."""
    dates: Mapping[str, pd.Series] = field(default_factory=dict)
    """The columns of dates, as the file has them. They too can shape the split."""
    test_from: int | None = None
    """The first of the rows that a separate test file added. They come last."""
    test_name: str = ""
    test_layout: Layout | None = None
    """That file's name, and the corrections with which it was read."""
    file_rows: NDArray[np.int32] | None = None
    """Each row's place among its file's rows, those left out included. None if none was."""
    read_with: Mapping[str, Any] = field(default_factory=dict)
    """The keywords with which `read_dataset` reads the file in the same way."""

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.labels.cat.categories)

    @cached_property
    def codes(self) -> NDArray[np.int8]:
        """Each row's class, as its place in `classes`."""
        return self.labels.cat.codes.to_numpy()

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of all that training and the split see. Renaming a class leaves it as it is."""
        digest = hashlib.sha256(self.schema.model_dump_json().encode())
        digest.update(self.codes.tobytes())
        digest.update(repr((list(self.ids), list(self.dates), self.test_from)).encode())
        for _, column in chain(self.features.items(), self.ids.items(), self.dates.items()):
            digest.update(_content(column))
        return digest.hexdigest()


def _content(column: pd.Series) -> bytes | memoryview:
    if column.dtype == np.float64:
        return np.ascontiguousarray(column.to_numpy()).data
    if isinstance(column.dtype, pd.CategoricalDtype):
        return repr(column.cat.categories.tolist()).encode() + column.cat.codes.to_numpy().tobytes()
    if not isinstance(column.dtype, pd.StringDtype):
        return pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes()
    # Arrow writes out a million IDs or dates several times as fast as pandas hashes them.
    file = pa.BufferOutputStream()
    csv.write_csv(pa.table({"cells": pa.array(column, from_pandas=True)}), file)
    return memoryview(file.getvalue())
