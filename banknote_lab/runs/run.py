"""One training run and its results."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.models.encoding import Values
from banknote_lab.models.model import Model
from banknote_lab.runs.metrics import Ranking, Tally
from banknote_lab.runs.splits import Rows, Split, sample_rows
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from nn.network import Network

WITHHELD_SAMPLE = 2000


def run_key(dataset: Dataset, settings: Settings) -> str:
    return hashlib.sha256((dataset.digest + settings.model_dump_json()).encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class Run:
    dataset: Dataset
    settings: Settings
    """As asked for. Those of a stopped run carry the epochs reached."""
    resolved: Settings
    """The same, with what each `auto` came to."""
    split: Split
    train_costs: NDArray[np.float64]
    """Entry i is the mean cross-entropy after i epochs."""
    test_costs: NDArray[np.float64]
    kept_epoch: int
    """The epoch whose weights the model has."""
    snapshots: tuple[tuple[int, Network], ...]
    stop_reason: str
    seconds: float
    trained: Model | None
    """None if training diverged."""
    probabilities: Values
    """For every row of the dataset."""

    @property
    def diverged(self) -> bool:
        return self.trained is None

    @property
    def model(self) -> Model:
        if self.trained is None:
            raise InputError(
                "Training diverged, so there is no model. "
                "Lower the learning rate, or scale the features."
            )
        return self.trained

    @cached_property
    def key(self) -> str:
        return run_key(self.dataset, self.settings)

    @property
    def epochs(self) -> int:
        return len(self.train_costs) - 1

    @property
    def nbytes(self) -> int:
        """Memory taken, the dataset aside."""
        arrays = [self.probabilities, self.train_costs, self.test_costs]
        arrays += [self.split.train, self.split.test]
        networks = [network for _, network in self.snapshots]
        networks += [self.trained.network] if self.trained else []
        arrays += [weights for network in networks for weights in network.coefs]
        return 2**16 + sum(array.nbytes for array in arrays)

    def on(self, dataset: Dataset) -> Self:
        """The same run, under the names that an equal dataset gives itself and its classes."""
        if dataset is self.dataset:
            return self
        trained = self.trained and replace(self.trained, classes=dataset.classes)
        return replace(self, dataset=dataset, trained=trained)

    def tally(self, rows: Rows, threshold: float | None = None) -> Tally:
        called = self.probabilities[rows] > (threshold or self.model.threshold)
        return Tally.of(self.dataset.is_positive[rows], called)

    @cached_property
    def train(self) -> Tally:
        return self.tally(self.split.train)

    @cached_property
    def test(self) -> Tally:
        return self.tally(self.split.test)

    @cached_property
    def positive_share(self) -> float:
        """Of the training rows."""
        return float(self.dataset.is_positive[self.split.train].mean())

    @property
    def positive_weight(self) -> float:
        """How much a positive row counted in training, against a negative one."""
        if self.settings.class_weight == "none":
            return 1.0
        return (1 - self.positive_share) / self.positive_share

    @property
    def majority_class(self) -> str:
        return self.dataset.classes[self.positive_share > 0.5]

    @cached_property
    def baseline(self) -> Tally:
        """The test rows, if each were called the class that is most common in training."""
        truth = self.dataset.is_positive[self.split.test]
        return Tally.of(truth, np.full(len(truth), self.positive_share > 0.5))

    @property
    def baseline_cost(self) -> float:
        """The training cost of knowing nothing but how common each class is."""
        shares = (self.positive_share, 1 - self.positive_share)
        return -sum(share * math.log(share) for share in shares)

    @cached_property
    def ranking(self) -> Ranking:
        rows = self.split.test
        return Ranking.of(self.dataset.is_positive[rows], self.probabilities[rows])

    @cached_property
    def untwinned_rows(self) -> Rows:
        """The test rows whose values no training row repeats."""
        features = self.dataset.features[self.model.encoder.names]
        hashes = pd.util.hash_pandas_object(features, index=False)
        twinned = hashes.iloc[self.split.test].isin(hashes.iloc[self.split.train])
        return self.split.test[~twinned.to_numpy()]

    def withheld(self, threshold: float) -> tuple[int, int]:
        """How many test rows `classify` gives no verdict, and out of how many that were tried."""
        rows = self.sample(self.split.test, WITHHELD_SAMPLE)
        verdicts = self.model.with_threshold(threshold).classify(self.dataset.features.iloc[rows])
        return int((verdicts["prediction"] == "").sum()), len(rows)

    def mistaken_rows(self, threshold: float) -> Rows:
        """The test rows called wrongly, the most confident mistake first."""
        rows = self.split.test
        truth, probability = self.dataset.is_positive[rows], self.probabilities[rows]
        wrong = (probability > threshold) != truth
        return rows[wrong][np.argsort(-np.abs(probability - truth)[wrong], kind="stable")]

    def sample(self, rows: Rows, limit: int) -> Rows:
        return sample_rows(rows, self.dataset.is_positive, limit)

    def values(self, rows: Rows) -> Values:
        return self.model.encoder.values(self.dataset.features.iloc[rows])

    def cost_table(self) -> pd.DataFrame:
        costs = {"training_cost": self.train_costs, "test_cost": self.test_costs}
        return pd.DataFrame(costs).rename_axis("epoch").reset_index()
