"""Cross-validation folds inside the training rows. The test rows are never touched."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from banknote_lab.hosting.memory import reserve
from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.progress import Progress, Stopped
from banknote_lab.runs.metrics import Truth
from banknote_lab.runs.splits import sample_rows, split_rows, used_features
from banknote_lab.runs.training import fit_network
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from nn.monitor import Watch

FOLDS = 5
MAX_FOLD_ROWS = 10_000
"""A larger table is judged on a sample of its training rows."""


@dataclass(frozen=True, eq=False)
class Fold:
    inputs: NDArray[np.float32]
    positive: Truth
    held_inputs: NDArray[np.float32]
    held_positive: Truth

    def fit(self, settings: Settings, progress: Progress) -> Any:
        fitted = fit_network(
            settings, self.inputs, self.positive, Watch(keep_going=progress.keep_going)
        )
        if fitted.stop_reason_ == "stopped":
            raise Stopped
        return fitted

    def network_probabilities(self, settings: Settings, progress: Progress) -> Values:
        """Train on this fold and answer for its held rows. NaN if training diverged."""
        fitted = self.fit(settings, progress)
        if fitted.stop_reason_ == "diverged":
            return np.full(len(self.held_inputs), np.nan)
        return fitted.network_.probabilities(self.held_inputs.astype(np.float64))


@dataclass(frozen=True)
class Folds:
    folds: list[Fold]
    rows: int
    training_rows: int


@contextmanager
def training_folds(dataset: Dataset, settings: Settings) -> Iterator[Folds]:
    """Stratified folds, each with an encoding learned from its own training part."""
    features = used_features(dataset, settings)
    training = split_rows(dataset, settings).train
    rows = sample_rows(training, dataset.is_positive, MAX_FOLD_ROWS)
    features, positive = features.iloc[rows], dataset.is_positive[rows]
    count = min(FOLDS, int(np.bincount(positive).min()))
    splitter = StratifiedKFold(count, shuffle=True, random_state=settings.seed)
    width = Encoder.learn(features, "none").width
    with reserve(len(rows) * width * (4 * count + 24), "Cross-validation", "Use fewer features."):
        folds = []
        for kept, held in splitter.split(rows, positive):
            encoder = Encoder.learn(features.iloc[kept], settings.scaling)
            inputs = encoder.encode(encoder.values(features), np.float32)
            folds.append(Fold(inputs[kept], positive[kept], inputs[held], positive[held]))
        yield Folds(folds, len(rows), len(training))
