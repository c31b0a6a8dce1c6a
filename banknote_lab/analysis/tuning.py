"""A search for good settings, by cross-validation inside the training rows."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import loguniform
from sklearn.model_selection import ParameterSampler

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_WEIGHTS
from banknote_lab.models.task import Task
from banknote_lab.progress import Progress, Stopped
from banknote_lab.runs.fitting import weights_of
from banknote_lab.runs.folds import Fold, Folds, training_folds
from banknote_lab.settings import Settings, shown, title
from banknote_lab.tables.dataset import Dataset

THREADS = 2
SMALL_TABLE_ROWS = 2000
SMALL_TABLE_RACE, LARGE_TABLE_RACE = (16, 16, 8, 6, 4), (14, 6, 3, 2, 2)
"""How many of the best so far run on each fold. One fold of a small table says too little."""
LOSS_WEIGHT = 0.2
"""Candidates rank by AUC less this much log loss, which settles ties and curbs overconfidence."""
SPACE: dict[str, Any] = {
    # What is listed more often is drawn more often.
    "layers": [(), (16,), (64,), (128,), (32, 32), (64, 64), (64, 64), (32, 32, 32)],
    "activation": ["relu", "relu", "tanh"],
    "solver": ["lbfgs", "lbfgs", "lbfgs", "adam"],
    # Times the penalty that `auto` picks: the right one varies a thousandfold between tables.
    "penalty": loguniform(0.25, 4),
}


@dataclass(eq=False)
class Trial:
    settings: Settings
    aucs: list[float] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)

    @property
    def rank(self) -> tuple[int, float]:
        """Lower is better. Only trials that reached the same fold are compared on their scores."""
        return -len(self.losses), float(LOSS_WEIGHT * np.mean(self.losses) - np.mean(self.aucs))


@dataclass(frozen=True)
class Search:
    trials: list[Trial]
    """The best first."""
    rows: int
    training_rows: int

    @property
    def best(self) -> Settings:
        return self.trials[0].settings

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {title(name): shown(trial.settings, name) for name in SPACE}
            | {"Folds": len(trial.aucs), "AUC": np.mean(trial.aucs)}
            | {"Log loss": np.mean(trial.losses)}
            for trial in self.trials
        )


def _candidates(settings: Settings, made: Folds, count: int, progress: Progress) -> list[Settings]:
    """The given and the recommended settings first, so that the search has to beat them."""
    kept = {name: getattr(settings, name) for name in ("scaling", "class_weight", "seed", "terms")}
    base = Settings(**settings.split_values, **kept)
    fold = made.folds[0]
    usual_penalty = fold.fit(base.changed(epochs=1), progress).plan.alpha
    candidates = [settings, base]
    for draw in ParameterSampler(SPACE, count, random_state=settings.seed):
        draw["penalty"] = float(f"{draw['penalty'] * usual_penalty:.2g}")
        if not draw["layers"]:
            del draw["activation"]
        candidates.append(base.changed(**draw))
    fitting = [it for it in candidates if weights_of(fold.encoder, it, made.task) <= MAX_WEIGHTS]
    return list(dict.fromkeys(fitting))[:count]


def _score(task: Task, trial: Trial, fold: Fold, progress: Progress) -> tuple[float, float]:
    progress.raise_if_stopped()
    if (chances := fold.held_chances(trial.settings, progress)) is None:
        return 0.0, math.inf
    ranking = task.rank(fold.held_codes, chances)
    return ranking.auc, ranking.log_loss


def _race(trials: list[Trial], made: Folds, sizes: tuple[int, ...], progress: Progress) -> None:
    planned, done = sum(sizes[: len(made.folds)]), 0
    alive = trials
    with ThreadPoolExecutor(THREADS) as pool:
        for number, fold in enumerate(made.folds):
            if number:
                alive = sorted(alive, key=lambda trial: trial.rank)[: sizes[number]]
            scores = [pool.submit(_score, made.task, trial, fold, progress) for trial in alive]
            for trial, score in zip(alive, scores, strict=True):
                progress.advance(done / planned, f"Fold {number + 1}: {len(alive)} candidates")
                auc, loss = score.result()
                trial.aucs.append(auc)
                trial.losses.append(loss)
                done += 1


def search(dataset: Dataset, settings: Settings, progress: Progress) -> Search:
    """If stopped, the trials scored so far."""
    if settings.scaling == "none":
        settings = settings.changed(scaling="standard")  # All candidates share the encoded folds.
    with training_folds(dataset, settings) as made:
        sizes = SMALL_TABLE_RACE if made.rows < SMALL_TABLE_ROWS else LARGE_TABLE_RACE
        trials = [Trial(each) for each in _candidates(settings, made, sizes[0], progress)]
        with suppress(Stopped):
            _race(trials, made, sizes, progress)
    scored = sorted((trial for trial in trials if trial.losses), key=lambda trial: trial.rank)
    if not scored:
        raise Stopped
    if math.isinf(scored[0].rank[1]):
        raise InputError("Every candidate diverged. Check the table for damaged values.")
    return Search(scored, made.rows, made.training_rows)


def tune(dataset: Dataset, settings: Settings | None = None) -> Settings:
    """The best settings found. The split and class weights are kept; the test rows are unseen."""
    return search(dataset, settings or Settings(), Progress()).best
