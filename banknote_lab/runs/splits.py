"""Which rows train the model, and which are kept back to test it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset

Rows = NDArray[np.int32]


@dataclass(frozen=True)
class Split:
    train: Rows
    test: Rows


def split_rows(dataset: Dataset, settings: Settings) -> Split:
    from sklearn.model_selection import train_test_split

    positive = dataset.is_positive
    # Stratifying on the first row's class keeps the split the same whichever class is positive.
    strata = positive != positive[0]
    try:
        train, test = train_test_split(
            np.arange(len(positive), dtype=np.int32),
            test_size=settings.test_share,
            random_state=settings.split_seed,
            stratify=strata if settings.stratify else None,
        )
    except ValueError:
        raise InputError("Too few test rows to hold both classes. Raise the test share.") from None
    for name, count in zip(dataset.classes, np.bincount(positive[train], minlength=2), strict=True):
        if count < 2:
            raise InputError(
                f"This split leaves {count} training rows of {name}. "
                "Stratify it, or lower the test share."
            )
    return Split(train, test)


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


def split_sizes(dataset: Dataset, split: Split) -> pd.DataFrame:
    """The rows of each class in each part, and the balance of the classes, as text."""
    train, test = (np.bincount(dataset.is_positive[r], minlength=2) for r in vars(split).values())
    parts = {"Training": train, "Test": test, "All": train + test}
    table = {name: [f"{n:,}" for n in (*counts, counts.sum())] for name, counts in parts.items()}
    table["Share"] = [f"{share:.1%}" for share in parts["All"] / parts["All"].sum()] + [""]
    return pd.DataFrame(table, index=[*dataset.classes, "Together"])


def sample_rows(rows: Rows, positive: NDArray[np.bool_], limit: int) -> Rows:
    """At most `limit` of `rows`, always the same ones, in their mix of classes.

    A rare class keeps at least a fiftieth of the sample, so that it never drops out.
    """
    if len(rows) <= limit:
        return rows
    rare, common = sorted((rows[positive[rows]], rows[~positive[rows]]), key=len)
    rare_count = min(len(rare), max(round(limit * len(rare) / len(rows)), limit // 50))
    random = np.random.default_rng(0)
    picks = [(rare, rare_count), (common, limit - rare_count)]
    return random.permutation(
        np.concatenate([random.choice(part, count, replace=False) for part, count in picks])
    )
