from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from banknote_lab import read_dataset


@pytest.fixture
def noise():
    """Measurements that say nothing of a coin's toss."""

    def make(rows, seed=0, classes="ab"):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(rows, 4)).round(3)).add_prefix("x")
        return table.assign(label=random.choice(list(classes), rows))

    return make


@pytest.fixture
def dataset_of():
    def make(table, ids=None, dates=None):
        ids, dates = (
            {name: pd.Series(cells) for name, cells in (columns or {}).items()}
            for columns in (ids, dates)
        )
        return replace(read_dataset(table.reset_index(drop=True), "label"), ids=ids, dates=dates)

    return make
