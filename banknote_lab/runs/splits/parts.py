"""A split, and the parts of a table that a run works on."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.phrases import quote
from nn.splitting import Splitter

Rows = NDArray[np.int32]
Kind = Literal["random", "group", "time", "file"]


@dataclass(frozen=True, eq=False)
class Split:
    train: Rows
    test: Rows
    kind: Kind
    column: str | None
    """The column that gave the groups or times. None if there are none, or only copies."""
    sentence: str
    """Which split this is, and why, as plain text."""
    groups: Rows | None
    """A number for each row of the dataset, shared by rows that are not independent tests."""
    splitter: Splitter
    """Divides the training rows in the same way. Its row 0 is `train[0]`."""
    resolved: dict[str, Any]
    """The values of the settings that repeat this split, with no `auto` left among them."""

    @property
    def folding(self) -> str:
        """How `splitter` cuts folds, as a sentence."""
        if self.splitter.order is not None:
            return (
                f"Each fold is a later period in {quote(self.column or '')}, judged by a model "
                "that trained on the rows before it."
            )
        if self.splitter.groups is None:
            return "Folds are cut at random, each with the same mix of classes."
        if self.column is None:
            return "Copies of a row stay in one fold."
        return f"Rows with the same {quote(self.column)} stay in one fold."

    @property
    def nbytes(self) -> int:
        inner = self.splitter
        arrays = (self.train, self.test, self.groups, inner.strata, inner.groups, inner.order)
        return sum(array.nbytes for array in arrays if array is not None)


def used_features(dataset: Dataset, settings: Settings) -> pd.DataFrame:
    """The columns that are switched on, in the table's order."""
    if not isinstance(dataset, Dataset) or not isinstance(settings, Settings):
        raise InputError("Pass a Dataset, as read_dataset gives, and then Settings.")
    if settings.features is None:
        return dataset.features
    for name in settings.features:
        if name not in dataset.features:
            raise InputError(f"The table has no feature called {name}.")
    return dataset.features[[name for name in dataset.features if name in settings.features]]


def class_counts(dataset: Dataset, rows: Rows) -> NDArray[np.intp]:
    return np.bincount(dataset.codes[rows], minlength=len(dataset.classes))


def split_sizes(dataset: Dataset, split: Split) -> pd.DataFrame:
    """The rows of each class in each part, and the balance of the classes, as text."""
    train, test = class_counts(dataset, split.train), class_counts(dataset, split.test)
    parts = {"Training": train, "Test": test, "All": train + test}
    table = {name: [f"{n:,}" for n in (*counts, counts.sum())] for name, counts in parts.items()}
    table["Share"] = [f"{share:.1%}" for share in parts["All"] / parts["All"].sum()] + [""]
    return pd.DataFrame(table, index=[*dataset.classes, "Together"])


def sample_rows(rows: Rows, codes: NDArray[Any], limit: int) -> Rows:
    """At most `limit` of `rows`, always the same ones, in their mix of classes.

    `codes` has the class of every row of the dataset. A rare class keeps a fiftieth of the
    sample (less among many classes), so that it never drops out.
    """
    if len(rows) <= limit:
        return rows
    own = codes[rows]
    classes = sorted((rows[own == code] for code in np.unique(own)[::-1]), key=len)
    least = max(1, limit // max(50, 2 * len(classes)))
    random, picks = np.random.default_rng(0), []
    room, waiting = limit, len(rows)
    for members in classes:
        count = min(len(members), room, max(round(room * len(members) / waiting), least))
        picks.append(random.choice(members, count, replace=False))
        room, waiting = room - count, waiting - len(members)
    return random.permutation(np.concatenate(picks))
