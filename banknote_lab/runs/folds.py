"""Cross-validation folds inside the training rows. The test rows are never touched."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.hosting.memory import reserve
from banknote_lab.models.metrics import Chances, Codes
from banknote_lab.models.task import Task
from banknote_lab.progress import Progress, Stopped
from banknote_lab.runs.fitting import Design, Places, fit_network, fitting_bytes
from banknote_lab.runs.recipe import designed
from banknote_lab.runs.splits import Split, sample_rows, split_rows, used_features
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from nn.ensemble import mean_probabilities
from nn.monitor import Watch
from nn.splitting import Splitter

FOLDS = 5
MAX_FOLD_ROWS = 10_000
"""A larger table is judged on a sample of its training rows."""


@dataclass(frozen=True, eq=False)
class Fold:
    task: Task
    features: pd.DataFrame
    kept: Places
    held: Places
    splitter: Splitter
    """Over the kept rows."""
    held_codes: Codes

    def design(self, settings: Settings) -> Design:
        return designed(settings, self.features, self.kept, self.splitter, self.task)

    def held_chances(self, settings: Settings, progress: Progress) -> Chances | None:
        """Train on this fold and answer for its held rows. None if training diverged."""
        design, watch = self.design(settings), Watch(keep_going=progress.keep_going)
        values = design.encoder.values(self.features)
        with reserve(
            fitting_bytes(len(values), design, self.task) + values.nbytes,
            "Cross-validation",
            "Use fewer features.",
        ):
            fitted = fit_network(design, values, self.kept, self.splitter, watch)
            if fitted.stop_reason == "stopped":
                raise Stopped
            if fitted.stop_reason == "diverged":
                return None
            return mean_probabilities(fitted.network, design.encoder.encode(values, rows=self.held))


@dataclass(frozen=True)
class Folds:
    folds: list[Fold]
    rows: int
    training_rows: int


def each_fold(dataset: Dataset, split: Split, places: Places, settings: Settings) -> Iterator[Fold]:
    """Folds of these places among the training rows. Each learns an encoding of its own."""
    rows, splitter = split.train[places], split.splitter.subset(places)
    task = Task.of(dataset.classes, dataset.schema)
    features = used_features(dataset, settings).iloc[rows]
    for kept, held in splitter.folds(FOLDS, settings.seed):
        yield Fold(task, features, kept, held, splitter.subset(kept), dataset.codes[rows[held]])


def training_folds(dataset: Dataset, settings: Settings) -> Folds:
    split = split_rows(dataset, settings)
    everywhere = np.arange(len(split.train), dtype=np.int32)
    places = sample_rows(everywhere, dataset.codes[split.train], MAX_FOLD_ROWS)
    usable = [it for it in each_fold(dataset, split, places, settings) if np.ptp(it.held_codes)]
    if len(usable) < 2:
        raise InputError(
            "The training rows cannot be cut into folds that each hold more than one class."
        )
    return Folds(usable, len(places), len(split.train))
