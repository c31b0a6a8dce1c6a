"""A two-class table that is ready to train on."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.tables.schema import Schema

Role = Literal["label", "number", "category", "ignore"]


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
    """A categorical of the two class names, the negative class first."""
    schema: Schema
    name: str
    notes: list[str] = field(default_factory=list)
    """What was left out, changed or looks wrong, as plain text."""
    bundled: str | None = None
    """The name that `bundled_dataset` knows it by, unless it came from a file."""
    roles: tuple[ColumnRole, ...] = ()
    """Every column of the file, in order."""
    ids: Mapping[str, pd.Series] = field(default_factory=dict)
    """The columns that name a row or its owner. They are no features, but can shape the split."""
    dates: Mapping[str, pd.Series] = field(default_factory=dict)
    """The columns of dates, as the file has them. They too can shape the split."""
    test_from: int | None = None
    """The first of the rows that a separate test file added. They come last."""

    @property
    def classes(self) -> tuple[str, str]:
        negative, positive = self.labels.cat.categories
        return negative, positive

    @cached_property
    def codes(self) -> NDArray[np.int8]:
        """Each row's class, as its place in `classes`."""
        return self.labels.cat.codes.to_numpy()

    @cached_property
    def is_positive(self) -> NDArray[np.bool_]:
        return self.labels.cat.codes.to_numpy() == 1

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of all that training sees. The file's and classes' names are not in it."""
        digest = hashlib.sha256(self.schema.model_dump_json().encode())
        digest.update(self.codes.tobytes())
        for _, column in self.features.items():
            if isinstance(column.dtype, pd.CategoricalDtype):
                digest.update(repr(column.cat.categories.tolist()).encode())
                column = column.cat.codes
            digest.update(np.ascontiguousarray(column.to_numpy()).data)
        return digest.hexdigest()
