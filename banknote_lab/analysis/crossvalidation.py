"""The current settings beside scikit-learn's models, on the same folds."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from banknote_lab.errors import InputError
from banknote_lab.hosting.memory import reserve
from banknote_lab.models.encoding import Encoder
from banknote_lab.models.metrics import Chances
from banknote_lab.progress import Progress, Stopped
from banknote_lab.runs.folds import Fold, training_folds
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset

OURS, MAJORITY = "This network", "Majority class"
MEASURES = ("Accuracy", "AUC", "Log loss")
PEER_BYTES = 24
"""For each input: its value, a float32, that of its fold, and a peer's own float64."""


def peers(seed: int) -> dict[str, Any]:
    """scikit-learn takes a second to load, so only the work that needs it waits for it."""
    from sklearn.dummy import DummyClassifier
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier

    # The peers run as they come, converged or not. `catch_warnings` is not safe on threads.
    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    return {
        MAJORITY: DummyClassifier(),
        "Logistic regression": LogisticRegression(),
        "MLPClassifier": MLPClassifier(random_state=seed),
        "Gradient boosting": HistGradientBoostingClassifier(random_state=seed),
    }


@dataclass(frozen=True, eq=False)
class CrossValidation:
    scores: dict[str, pd.DataFrame]
    """For each measure: a row for each finished fold, a column for each model."""
    folds: int
    rows: int
    training_rows: int

    def summary(self, measure: str) -> pd.DataFrame:
        scores = self.scores[measure]
        sign = -1 if measure == "Log loss" else 1
        verdicts = [
            "" if model == OURS else _verdict(sign * (scores[model] - scores[OURS]), self.folds)
            for model in scores
        ]
        table = {measure: scores.mean(), "Spread": scores.std(), "Against this network": verdicts}
        return pd.DataFrame(table).rename_axis("Model").reset_index()


def _verdict(gains: pd.Series, folds: int) -> str:
    """A paired t-test at 5%, widened as Nadeau and Bengio do because folds share their rows."""
    from scipy.special import stdtrit

    error = gains.std() * np.sqrt(1 / len(gains) + 1 / (folds - 1))
    if abs(gains.mean()) <= stdtrit(len(gains) - 1, 0.975) * error:
        return "within the noise"
    return "better" if gains.mean() > 0 else "worse"


def _measure(fold: Fold, chances: Chances) -> tuple[float, float, float]:
    task = fold.task
    ranking = task.rank(fold.held_codes, chances)
    return task.tally(fold.held_codes, task.decide(chances)).accuracy, ranking.auc, ranking.log_loss


def _score_fold(fold: Fold, settings: Settings, progress: Progress) -> pd.DataFrame:
    if (ours := fold.held_chances(settings, progress)) is None:
        raise InputError("These settings diverged on a fold. Lower the learning rate.")
    scores = {OURS: _measure(fold, ours)}
    encoder = Encoder.learn(fold.features, fold.kept, settings.plain.scaling, settings.terms)
    with reserve(len(fold.features) * encoder.width * PEER_BYTES, "Cross-validation"):
        inputs = encoder.encode(encoder.values(fold.features), np.float32)
        for name, peer in peers(settings.seed).items():
            progress.raise_if_stopped()
            peer.fit(inputs[fold.kept], fold.splitter.strata)
            scores[name] = _measure(fold, peer.predict_proba(inputs[fold.held]).astype(float))
    return pd.DataFrame(scores, index=MEASURES)


def cross_validate(dataset: Dataset, settings: Settings, progress: Progress) -> CrossValidation:
    """If stopped, the folds finished so far, once there are two."""
    finished: list[pd.DataFrame] = []
    made = training_folds(dataset, settings)
    peers(settings.seed)  # Only a library that has been loaded can be limited.
    # Gradient boosting would take every core from the other visitors. The limit is this thread's.
    with threadpool_limits(1, "openmp"):
        count = len(made.folds)
        try:
            for number, fold in enumerate(made.folds):
                progress.advance(number / count, f"Fold {number + 1} of {count}")
                finished.append(_score_fold(fold, settings, progress))
        except Stopped:
            if len(finished) < 2:
                raise
    scores = {
        measure: pd.DataFrame([fold.loc[measure] for fold in finished]).reset_index(drop=True)
        for measure in MEASURES
    }
    return CrossValidation(scores, count, made.rows, made.training_rows)
