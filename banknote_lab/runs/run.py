"""One training run and its results."""

import hashlib
import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.models.encoding import Values
from banknote_lab.models.fingerprint import row_hashes
from banknote_lab.models.metrics import Chances, Codes, Curve, Floats, Ranking, Tally
from banknote_lab.models.model import Model
from banknote_lab.models.scorecard import Scorecard
from banknote_lab.models.task import Task
from banknote_lab.output import write_file
from banknote_lab.runs.recipe import explained
from banknote_lab.runs.splits import Rows, Split, effective_tests, sample_rows
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset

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
    train_costs: Floats
    """Entry i is the mean cross-entropy after i epochs."""
    test_costs: Floats
    kept_epoch: int
    """The epoch whose weights the model has. Of several networks, the latest that any has."""
    stop_reason: str
    seconds: float
    trained: Model | None
    """The model before it is scored. None if training diverged."""
    chances: Chances
    """For every row of the dataset."""
    held_out: Curve | None = None
    """How training rows were ranked when they were held out, if training found that out."""
    threshold_reason: str = ""

    @property
    def diverged(self) -> bool:
        return self.trained is None

    @property
    def _trained(self) -> Model:
        if self.trained is None:
            raise InputError(
                "Training diverged, so there is no model. "
                "Lower the learning rate, or scale the features."
            )
        return self.trained

    @cached_property
    def model(self) -> Model:
        scorecard = Scorecard(
            confusion=self.test.matrix,
            threshold=self.task.threshold,
            independent=self.test.independent,
            baseline=self.baseline.accuracy,
            auc=min(self.ranking.auc, 1) if self.ranking.curves else None,
            log_loss=self.ranking.log_loss,
            split=self.split.sentence,
        )
        return replace(self._trained, scorecard=scorecard)

    @property
    def task(self) -> Task:
        if self.trained:
            return self.trained.task
        return Task.of(self.dataset.classes, self.dataset.schema)

    @property
    def recipe(self) -> str:
        """In plain words: how many networks there are, what they see, and what `auto` chose."""
        has_pieces = bool(self.trained and self.trained.encoder.pieces)
        return explained(self.settings, self.resolved, has_pieces)

    @cached_property
    def key(self) -> str:
        """The same whatever the threshold and the classes' names."""
        return run_key(self.dataset, self.settings)

    @property
    def epochs(self) -> int:
        return len(self.train_costs) - 1

    @property
    def nbytes(self) -> int:
        """Memory taken, the dataset aside. The ranking's curves take about what `chances` do."""
        arrays = [self.chances, self.chances, self.train_costs, self.test_costs]
        arrays += [self.trained.network.parameters] if self.trained else []
        return 2**17 + self.split.nbytes + sum(array.nbytes for array in arrays)

    def on(self, dataset: Dataset) -> Self:
        """The same run, under the names that an equal dataset gives itself and its classes."""
        if dataset is self.dataset:
            return self
        task = replace(Task.of(dataset.classes, dataset.schema), threshold=self.task.threshold)
        return replace(
            self, dataset=dataset, trained=self.trained and replace(self.trained, task=task)
        )

    def with_threshold(self, threshold: float, reason: str = "as you set it") -> Self:
        """The same run, with its model and all its counts at another threshold."""
        trained = self._trained.with_threshold(threshold)
        moved = replace(self, trained=trained, threshold_reason=reason)
        # These are slow to make, and need no threshold.
        for name in {"ranking", "untwinned_rows"} & vars(self).keys():
            vars(moved)[name] = vars(self)[name]
        return moved

    def tally(self, rows: Rows, threshold: float | None = None) -> Tally:
        task = self._trained.task
        task = task if threshold is None else task.with_threshold(threshold)
        return self._tally(rows, task.decide(self.chances[rows]))

    def _tally(self, rows: Rows, called: Codes) -> Tally:
        codes, groups = self.dataset.codes[rows], self.split.groups
        if groups is None or not len(rows):
            return self.task.tally(codes, called)
        return self.task.tally(codes, called, effective_tests(codes == called, groups[rows]))

    @cached_property
    def train(self) -> Tally:
        return self.tally(self.split.train)

    @cached_property
    def test(self) -> Tally:
        return self.tally(self.split.test)

    @cached_property
    def class_shares(self) -> Floats:
        """Of the training rows."""
        return self.task.shares(self.dataset.codes[self.split.train])

    @property
    def seeks_rare_class(self) -> bool:
        return self.task.seeks_rare_class(self.class_shares)

    @property
    def majority_class(self) -> str:
        return self.task.worded[self.class_shares.argmax()]

    @cached_property
    def baseline(self) -> Tally:
        """The test rows, if each were called the class that is most common in training."""
        rows = self.split.test
        return self._tally(rows, np.full(len(rows), self.class_shares.argmax()))

    @property
    def baseline_cost(self) -> float:
        """The training cost of knowing nothing but how common each class is."""
        return -float(self.class_shares @ np.log(self.class_shares))

    @cached_property
    def ranking(self) -> Ranking:
        rows = self.split.test
        return self._trained.task.rank(self.dataset.codes[rows], self.chances[rows])

    @cached_property
    def untwinned_rows(self) -> Rows:
        """The test rows whose values no training row repeats."""
        hashes = pd.Series(row_hashes(self._trained.encoder.values(self.dataset.features)))
        twinned = hashes.iloc[self.split.test].isin(hashes.iloc[self.split.train])
        return self.split.test[~twinned.to_numpy()]

    @cached_property
    def withheld(self) -> tuple[int, int]:
        """How many test rows `classify` gives no verdict, and out of how many that were tried."""
        rows = self.sample(self.split.test, WITHHELD_SAMPLE)
        verdicts = self._trained.classify(self.dataset.features.iloc[rows])
        return int((verdicts["prediction"] == "").sum()), len(rows)

    @property
    def mistaken_rows(self) -> Rows:
        """The test rows called wrongly, those whose true class seemed least likely first."""
        rows = self.split.test
        rows = rows[self.task.decide(self.chances[rows]) != self.dataset.codes[rows]]
        return rows[np.argsort(self.chances[rows, self.dataset.codes[rows]], kind="stable")]

    def sample(self, rows: Rows, limit: int) -> Rows:
        return sample_rows(rows, self.dataset.codes, limit)

    def values(self, rows: Rows) -> Values:
        return self._trained.encoder.values(self.dataset.features.iloc[rows])

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """One HTML file that describes the run, and holds no row of its table."""
        from banknote_lab.report import report_html  # The one import that points upwards.

        write_file(path, report_html(self))

    def cost_table(self) -> pd.DataFrame:
        costs = {"training_cost": self.train_costs, "test_cost": self.test_costs}
        return pd.DataFrame(costs).rename_axis("epoch").reset_index()
