"""A search for good settings, by cross-validation inside the training rows."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MAX_WEIGHTS
from banknote_lab.progress import Progress, Stopped
from banknote_lab.runs.fitting import weights_of
from banknote_lab.runs.folds import Fold, training_folds
from banknote_lab.runs.recipe import spelt_out
from banknote_lab.setting_text import shown
from banknote_lab.settings import Settings, title
from banknote_lab.tables.dataset import Dataset

FOLDS, FEW_ROWS = 3, 1000
"""Three of the folds are enough to judge by, unless the rows are few."""
MEMBERS = 10
"""The recipe's candidates are tried as one network each, and the winner gets this many."""
CHANGES: tuple[dict[str, Any], ...] = (
    {},
    {"bins": 0},
    {"bins": 32},
    {"layers": (96, 64)},
    {"layers": ()},
)
"""To the recipe: for smooth tables, sharp ones, intricate ones, and ones whose effects add up."""
SPACE = ("members", "bins", "layers", "solver")
"""The settings in which the candidates differ."""


@dataclass(eq=False)
class Trial:
    settings: Settings
    """As it would be adopted."""
    tried: Settings
    aucs: list[float] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Search:
    trials: list[Trial]
    """The lowest log loss first. All were scored on the same folds."""
    rows: int
    training_rows: int

    @property
    def best(self) -> Settings:
        return self.trials[0].settings

    @property
    def method(self) -> str:
        folds = len(self.trials[0].losses)
        return (
            f"Ranked by log loss, each on the same {f'{folds} folds' if folds > 1 else 'fold'}. "
            "To save time, a Muon candidate is tried as one network, and gets more once adopted."
        )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"Rank": rank, "Log loss": np.mean(trial.losses), "AUC": np.mean(trial.aucs)}
            | {title(name): shown(trial.settings, name) for name in SPACE}
            for rank, trial in enumerate(self.trials, 1)
        )


def _trials(settings: Settings, fold: Fold) -> list[Trial]:
    """Changes to the recipe, one plain network, and the user's own settings as they are."""
    kept = {name: getattr(settings, name) for name in ("class_weight", "seed")}
    base = Settings(**settings.split_values, **kept)
    recipe = spelt_out(base, fold.features, len(fold.task.classes)).changed(members=1)
    trials = {}
    for tried in (recipe.changed(**change) for change in CHANGES):
        with suppress(InputError):  # Too large for this table.
            # The whole table may make a few more inputs than a fold does.
            room = int(0.8 * MAX_WEIGHTS / weights_of(fold.design(tried).encoder, tried, fold.task))
            if room:
                trials[tried] = Trial(tried.changed(members=min(room, MEMBERS)), tried)
    own = [settings] if settings != base and settings.changed(members=1) not in trials else []
    return [*trials.values(), *(Trial(each, each) for each in dict.fromkeys([base.plain, *own]))]


def _score(trial: Trial, fold: Fold, progress: Progress) -> tuple[float, float]:
    progress.raise_if_stopped()
    if (chances := fold.held_chances(trial.tried, progress)) is None:
        return 0.0, math.inf
    ranking = fold.task.rank(fold.held_codes, chances)
    return ranking.auc, ranking.log_loss


def search(dataset: Dataset, settings: Settings, progress: Progress) -> Search:
    """If stopped, the ranking on the folds that were finished, or on part of the first."""
    made = training_folds(dataset, settings)
    folds = made.folds if made.rows < FEW_ROWS else made.folds[-FOLDS:]
    trials = _trials(settings, folds[-1])
    with suppress(Stopped):
        for done, (fold, trial) in enumerate(product(folds, trials)):
            stage = f"Fold {done // len(trials) + 1} of {len(folds)}"
            progress.advance(done / (len(folds) * len(trials)), stage)
            auc, loss = _score(trial, fold, progress)
            trial.aucs.append(auc)
            trial.losses.append(loss)
    if not (trials := [trial for trial in trials if trial.losses]):
        raise Stopped
    finished = len(trials[-1].losses)
    for trial in trials:
        del trial.aucs[finished:], trial.losses[finished:]
    trials.sort(key=lambda trial: sum(trial.losses))
    if math.isinf(sum(trials[0].losses)):
        raise InputError("Every candidate diverged. Check the table for damaged values.")
    return Search(trials, made.rows, made.training_rows)


def tune(dataset: Dataset, settings: Settings | None = None) -> Settings:
    """The best settings found. The split and class weights are kept; the test rows are unseen."""
    return search(dataset, settings or Settings(), Progress()).best
