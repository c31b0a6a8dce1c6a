"""A rough forecast of training time, to tell quick work from work that should wait for a click."""

import numpy as np

from banknote_lab.hosting.limits import MAX_WEIGHTS
from banknote_lab.models.encoding import Encoder
from banknote_lab.models.task import Task
from banknote_lab.runs.fitting import weights_of
from banknote_lab.runs.folds import FOLDS
from banknote_lab.runs.recipe import may_stay_plain, spelt_out
from banknote_lab.runs.splits import used_features
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from nn import recipe

QUICK_SECONDS = 1.5
PENALTY_SEARCH_FITS = 2.0
MUON_SHARE = 0.5
"""Its planned epochs are seldom all needed, and it fits nothing twice."""
SAMPLE_ROWS = 2000

# What one core takes, to within a small factor.
STEP_PER_LAYER = 2e-5
WEIGHT_PER_STEP = 5e-9
WEIGHT_PER_ROW = 1.5e-10
UNIT_PER_ROW = 2e-9
VALUE_TO_PREPARE = 1e-7


def with_solver_chosen(dataset: Dataset, settings: Settings) -> Settings:
    """The likely choice of each `auto` that shapes the networks, without training anything."""
    features, rows = used_features(dataset, settings), _training_rows(dataset, settings)
    plain = may_stay_plain(settings, features, rows)
    settings = settings.plain if plain else spelt_out(settings, features, len(dataset.classes))
    return settings.changed(solver=recipe.settle(settings.network_parameters(), rows).solver)


def _training_rows(dataset: Dataset, settings: Settings) -> int:
    return int(len(dataset.features) * (1 - settings.test_share))


def seconds_to_train(dataset: Dataset, settings: Settings) -> float:
    adapts = settings.members == "auto"
    settings, rows = with_solver_chosen(dataset, settings), len(dataset.features)
    assert settings.layers != "auto"
    sample = np.arange(0, rows, rows // SAMPLE_ROWS + 1)
    encoder = Encoder.learn(
        used_features(dataset, settings), sample, "none", (), int(settings.bins)
    )
    task = Task.of(dataset.classes, dataset.schema)
    training_rows = _training_rows(dataset, settings)
    plan = recipe.settle(settings.network_parameters(), training_rows)
    steps = -(-training_rows // (plan.batch_size or training_rows))

    weights = weights_of(encoder, settings, task)
    if weights > MAX_WEIGHTS * (int(settings.members) if adapts else 1):
        return 0  # It will be refused at once.
    step = STEP_PER_LAYER * (len(settings.layers) + 1) + WEIGHT_PER_STEP * weights
    if plan.solver == "lbfgs":
        step += 20 * WEIGHT_PER_STEP * weights  # It also works through its earlier steps.
    epoch = steps * step + rows * (WEIGHT_PER_ROW * weights + UNIT_PER_ROW * sum(settings.layers))
    if plan.solver == "muon":
        return MUON_SHARE * plan.epochs * epoch + VALUE_TO_PREPARE * rows * encoder.compact_width
    fits = PENALTY_SEARCH_FITS if settings.penalty == "auto" else 1.0
    if task.seeks_rare_class(task.shares(dataset.codes)):
        fits += FOLDS / 2  # Its threshold takes from one fold to all of them.
    return fits * plan.epochs * epoch + VALUE_TO_PREPARE * rows * encoder.compact_width


def is_quick(dataset: Dataset, *settings: Settings) -> bool:
    return sum(seconds_to_train(dataset, each) for each in settings) <= QUICK_SECONDS
