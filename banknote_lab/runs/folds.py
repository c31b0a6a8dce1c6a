"""Cross-validation folds inside the training rows. The test rows are never touched."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting.memory import reserve
from banknote_lab.models.encoding import Encoder
from banknote_lab.models.metrics import Chances, Codes
from banknote_lab.models.task import Task
from banknote_lab.progress import Progress, Stopped
from banknote_lab.runs.fitting import Inputs, check_size, fit_network, fitting_bytes
from banknote_lab.runs.splits import Split, sample_rows, split_rows, used_features
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from nn.fitting import Fit
from nn.monitor import Watch
from nn.splitting import Splitter

FOLDS = 5
MAX_FOLD_ROWS = 10_000
"""A larger table is judged on a sample of its training rows."""


@dataclass(frozen=True, eq=False)
class Fold:
    encoder: Encoder
    inputs: Inputs
    codes: Codes
    splitter: Splitter
    held_inputs: Inputs
    held_codes: Codes

    def fit(self, settings: Settings, progress: Progress) -> Fit:
        watch = Watch(keep_going=progress.keep_going)
        fitted = fit_network(settings, self.inputs, self.codes, self.splitter, watch)
        if fitted.stop_reason == "stopped":
            raise Stopped
        return fitted

    def held_chances(self, settings: Settings, progress: Progress) -> Chances | None:
        """Train on this fold and answer for its held rows. None if training diverged."""
        fitted = self.fit(settings, progress)
        if fitted.stop_reason == "diverged":
            return None
        return fitted.network.class_probabilities(self.held_inputs.astype(np.float64))


@dataclass(frozen=True)
class Folds:
    task: Task
    folds: list[Fold]
    rows: int
    training_rows: int


def each_fold(
    features: pd.DataFrame, codes: Codes, split: Split, places: NDArray[Any], settings: Settings
) -> Iterator[Fold]:
    """Folds of these places among the training rows, each with an encoding of its own."""
    rows, splitter = split.train[places], split.splitter.subset(places)
    features, codes = features.iloc[rows], codes[rows]
    for kept, held in splitter.folds(FOLDS, settings.seed):
        encoder = Encoder.learn(features, kept, settings.scaling, settings.terms)
        values = encoder.values(features)
        yield Fold(
            encoder=encoder,
            inputs=encoder.encode(values, np.float32, kept),
            codes=codes[kept],
            splitter=splitter.subset(kept),
            held_inputs=encoder.encode(values, np.float32, held),
            held_codes=codes[held],
        )


@contextmanager
def training_folds(dataset: Dataset, settings: Settings) -> Iterator[Folds]:
    features, split = used_features(dataset, settings), split_rows(dataset, settings)
    task = Task.of(dataset.classes, dataset.schema)
    everywhere = np.arange(len(split.train), dtype=np.int32)
    places = sample_rows(everywhere, dataset.codes[split.train], MAX_FOLD_ROWS)
    encoder = Encoder.learn(features, split.train[places], settings.scaling, settings.terms)
    check_size(encoder, settings, task)
    needed = FOLDS * fitting_bytes(len(places), encoder, settings, task)
    with reserve(needed, "Cross-validation", "Use fewer features."):
        folds = each_fold(features, dataset.codes, split, places, settings)
        usable = [fold for fold in folds if np.ptp(fold.held_codes)]
        if len(usable) < 2:
            raise InputError(
                "The training rows cannot be cut into folds that each hold more than one class."
            )
        yield Folds(task, usable, len(places), len(split.train))
