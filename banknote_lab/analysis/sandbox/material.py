"""The rows that a sandbox trains and tests on, made ready just as a run's are."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from banknote_lab.errors import InputError
from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.task import Task
from banknote_lab.runs.fitting import Inputs, check_size, weights_of
from banknote_lab.runs.run import Run
from banknote_lab.runs.splits import Rows, Split, sample_rows, split_rows, used_features
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from nn import fitting
from nn.checks import checked_examples
from nn.examples import Examples
from nn.training import Trainer

MOST_ROWS, FEWEST_ROWS = 2000, 200
MOST_WORK = 10**8
"""Rows × weights in an epoch. A very large network gets fewer rows."""


def _most_rows(encoder: Encoder, settings: Settings, task: Task) -> int:
    return max(FEWEST_ROWS, min(MOST_ROWS, MOST_WORK // weights_of(encoder, settings, task)))


def can_repeat(run: Run) -> bool:
    """Whether a sandbox, with the run's settings, comes to the run's very weights."""
    settings = run.resolved
    if settings != settings.plain or settings.early_stopping:
        return False
    return len(run.split.train) <= _most_rows(run.model.encoder, settings, run.task)


class Point(NamedTuple):
    """A training row that was added by hand."""

    values: tuple[float, ...]
    code: int


@dataclass(frozen=True, eq=False)
class Material:
    dataset: Dataset
    encoder: Encoder
    train: Rows
    test: Rows
    available: int
    """The split's training rows, of which `train` may be a sample."""
    train_inputs: Inputs
    test_inputs: Inputs

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        features, split = used_features(dataset, settings), split_rows(dataset, settings)
        task = Task.of(dataset.classes, dataset.schema)
        train = sample_rows(split.train, dataset.codes, MOST_ROWS)
        encoder = Encoder.learn(features, train, settings.scaling, settings.terms)
        check_size(encoder, settings, task)
        return cls._sampled(dataset, encoder, split, train, _most_rows(encoder, settings, task))

    @classmethod
    def of_run(cls, run: Run) -> Self:
        """As the run's own networks see them."""
        encoder = run.model.encoder
        limit = _most_rows(encoder, run.resolved.changed(members=1), run.task)
        return cls._sampled(run.dataset, encoder, run.split, run.split.train, limit)

    @classmethod
    def _sampled(
        cls, dataset: Dataset, encoder: Encoder, split: Split, train: Rows, limit: int
    ) -> Self:
        train, test = (sample_rows(rows, dataset.codes, limit) for rows in (train, split.test))
        train_inputs, test_inputs = (
            encoder.encode(encoder.values(dataset.features.iloc[rows]), np.float32)
            for rows in (train, test)
        )
        return cls(dataset, encoder, train, test, len(split.train), train_inputs, test_inputs)

    @property
    def is_sample(self) -> bool:
        return len(self.train) < self.available

    @property
    def nbytes(self) -> int:
        return self.train_inputs.nbytes + self.test_inputs.nbytes

    def values(self, rows: Rows) -> Values:
        return self.encoder.values(self.dataset.features.iloc[rows])

    def start(self, settings: Settings) -> Trainer:
        codes, classes = self.dataset.codes[self.train], len(self.dataset.classes)
        try:
            parameters = settings.network_parameters()
            return fitting.start(self.train_inputs, codes, classes=classes, **parameters)
        except ValueError as error:
            raise InputError(f"These settings do not suit this table: {error}") from None

    def examples(self, settings: Settings, points: tuple[Point, ...]) -> Examples:
        values = np.reshape([point.values for point in points], (-1, len(self.encoder.inputs)))
        inputs = np.vstack([self.train_inputs, self.encoder.encode(values, np.float32)])
        codes = np.array([*self.dataset.codes[self.train], *(point.code for point in points)])
        weighting = settings.network_parameters()["class_weight"]
        return checked_examples(inputs, codes, len(self.dataset.classes), None, weighting)
