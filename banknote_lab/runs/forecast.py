"""A rough forecast of training time, to tell quick work from work that should wait for a click."""

from banknote_lab.hosting.limits import MAX_CATEGORIES
from banknote_lab.models.model_file import weight_count
from banknote_lab.runs.splits import used_features
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from nn import recipe

QUICK_SECONDS = 1.5
PENALTY_SEARCH_FITS = 2

# What one core takes, to within a small factor.
STEP_PER_LAYER = 2e-5
WEIGHT_PER_STEP = 5e-9
WEIGHT_PER_ROW = 1.5e-10
UNIT_PER_ROW = 2e-9
VALUE_TO_PREPARE = 1e-7


def with_solver_chosen(dataset: Dataset, settings: Settings) -> Settings:
    if settings.solver != "auto":
        return settings
    return settings.changed(solver=recipe.choose_solver(_training_rows(dataset, settings)))


def _training_rows(dataset: Dataset, settings: Settings) -> int:
    return int(len(dataset.features) * (1 - settings.test_share))


def seconds_to_train(dataset: Dataset, settings: Settings) -> float:
    rows = len(dataset.features)
    inputs = sum(
        min(len(dtype.categories), MAX_CATEGORIES + 1) if dtype == "category" else 1
        for dtype in used_features(dataset, settings).dtypes
    )
    training_rows = _training_rows(dataset, settings)
    solver = with_solver_chosen(dataset, settings).solver
    epochs, batch = settings.epochs, settings.batch_size
    if epochs == "auto":
        epochs = recipe.choose_epochs(solver, training_rows)
    if batch == "auto":
        batch = recipe.choose_batch_size(training_rows)
    steps = 1 if solver == "lbfgs" or batch == "all" else -(-training_rows // int(batch))

    weights = weight_count(inputs, settings.layers)
    step = STEP_PER_LAYER * (len(settings.layers) + 1) + WEIGHT_PER_STEP * weights
    if solver == "lbfgs":
        step += 20 * WEIGHT_PER_STEP * weights  # It also works through its earlier steps.
    epoch = steps * step + rows * (WEIGHT_PER_ROW * weights + UNIT_PER_ROW * sum(settings.layers))
    fits = PENALTY_SEARCH_FITS if settings.penalty == "auto" else 1
    return fits * int(epochs) * epoch + VALUE_TO_PREPARE * rows * inputs


def is_quick(dataset: Dataset, *settings: Settings) -> bool:
    return sum(seconds_to_train(dataset, each) for each in settings) <= QUICK_SECONDS
