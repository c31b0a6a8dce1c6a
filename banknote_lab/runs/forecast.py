"""A rough forecast of training time, to tell quick work from work that should wait for a click."""

import numpy as np

from banknote_lab.models.encoding import Encoder
from banknote_lab.models.task import Task
from banknote_lab.runs.fitting import weights_of
from banknote_lab.runs.folds import FOLDS
from banknote_lab.runs.splits import used_features
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from nn import recipe

QUICK_SECONDS = 1.5
PENALTY_SEARCH_FITS = 2.0
SAMPLE_ROWS = 2000

# What one core takes, to within a small factor.
STEP_PER_LAYER = 2e-5
WEIGHT_PER_STEP = 5e-9
WEIGHT_PER_ROW = 1.5e-10
UNIT_PER_ROW = 2e-9
VALUE_TO_PREPARE = 1e-7


def with_solver_chosen(dataset: Dataset, settings: Settings) -> Settings:
    plan = recipe.settle(settings.network_parameters(), _training_rows(dataset, settings))
    return settings.changed(solver=plan.solver)


def _training_rows(dataset: Dataset, settings: Settings) -> int:
    return int(len(dataset.features) * (1 - settings.test_share))


def seconds_to_train(dataset: Dataset, settings: Settings) -> float:
    rows = len(dataset.features)
    sample = np.arange(0, rows, rows // SAMPLE_ROWS + 1)
    encoder = Encoder.learn(used_features(dataset, settings), sample, "none")
    task = Task.of(dataset.classes, dataset.schema)
    training_rows = _training_rows(dataset, settings)
    plan = recipe.settle(settings.network_parameters(), training_rows)
    steps = -(-training_rows // (plan.batch_size or training_rows))

    weights = weights_of(encoder, settings, task)
    step = STEP_PER_LAYER * (len(settings.layers) + 1) + WEIGHT_PER_STEP * weights
    if plan.solver == "lbfgs":
        step += 20 * WEIGHT_PER_STEP * weights  # It also works through its earlier steps.
    epoch = steps * step + rows * (WEIGHT_PER_ROW * weights + UNIT_PER_ROW * sum(settings.layers))
    fits = PENALTY_SEARCH_FITS if settings.penalty == "auto" else 1.0
    if task.seeks_rare_class(task.shares(dataset.codes)):
        fits += FOLDS / 2  # Its threshold takes from one fold to all of them.
    return fits * plan.epochs * epoch + VALUE_TO_PREPARE * rows * encoder.width


def is_quick(dataset: Dataset, *settings: Settings) -> bool:
    return sum(seconds_to_train(dataset, each) for each in settings) <= QUICK_SECONDS
