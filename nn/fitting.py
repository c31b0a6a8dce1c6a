"""From parameters and rows to a trained network, without scikit-learn.

Both `start` and `fit` take `NeuralNetClassifier`'s parameters as keywords. X must be finite, and y
holds class numbers from 0. `classes` says how many there are, if y may lack the last of them.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nn import recipe
from nn.checks import checked_examples, checked_parameters
from nn.examples import Examples
from nn.monitor import FitInterrupted, Monitor, Watch
from nn.network import Network
from nn.outputs import output_units
from nn.splitting import Splitter
from nn.stopping import Convergence, EarlyStopping, StopReason
from nn.training import Memory, Plan, Trainer, training_conditions


@dataclass(frozen=True)
class Fit:
    """A trained network, and how it came about."""

    network: Network
    plan: Plan
    costs: list[float]
    """Entry i is the plain cost on the training rows after i epochs."""
    watched_costs: list[float]
    snapshots: list[tuple[int, Network]]
    kept_epoch: int
    stop_reason: StopReason
    memory: Memory

    @property
    def epochs(self) -> int:
        return len(self.costs) - 1


def start(
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    classes: int | None = None,
    splitter: Splitter | None = None,
    **parameters: Any,
) -> Trainer:
    """A trainer at epoch 0, whose steps are exactly those that `fit` takes."""
    return _prepare(X, y, sample_weight, classes, None, splitter, parameters)[0]


def fit(
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    classes: int | None = None,
    watch: Watch | None = None,
    splitter: Splitter | None = None,
    **parameters: Any,
) -> Fit:
    """Train to the end. `splitter` holds out the rows for early stopping and the penalty search."""
    with training_conditions():
        trainer, held_out, stopped = _prepare(
            X, y, sample_weight, classes, watch, splitter, parameters
        )
        return _finish(trainer, held_out, watch, stopped)


def _prepare(
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
    classes: int | None,
    watch: Watch | None,
    splitter: Splitter | None,
    parameters: dict[str, Any],
) -> tuple[Trainer, Examples | None, bool]:
    """The trainer, any rows held out for early stopping, and whether the watch said to stop."""
    given = checked_parameters(parameters)
    classes = classes or max(2, int(np.max(y)) + 1)
    examples = checked_examples(X, y, classes, sample_weight, given["class_weight"])
    splitter = Splitter(examples.labels) if splitter is None else splitter
    if len(splitter) != len(examples):
        raise ValueError(f"The splitter has {len(splitter)} rows, and X has {len(examples)}.")
    if sample_weight is not None:
        counted = np.flatnonzero(np.asarray(sample_weight))
        examples, splitter = examples.subset(counted), splitter.subset(counted)

    network, seed = _untrained(given, examples.features, classes)
    plan = recipe.settle(given, len(examples), seed)
    if watch:
        watch.check_rows(network)
    check, stopped = watch.check if watch and watch.keep_going else None, False
    if given["alpha"] == "auto":
        try:
            with training_conditions():
                alpha = recipe.choose_alpha(network, examples, splitter, seed, check)
            plan = replace(plan, alpha=alpha)
        except FitInterrupted:
            stopped = True

    held_out = None
    if given["early_stopping"]:
        rest, held = splitter.hold_out(given["validation_fraction"], seed)
        if not len(held):
            raise ValueError("Early stopping needs rows to hold out, and too few can be spared.")
        examples, held_out = examples.subset(rest), examples.subset(held)
    return Trainer(network, examples, plan, check), held_out, stopped


def _untrained(given: dict[str, Any], features: int, classes: int) -> tuple[Network, int]:
    """The starting weights, and a seed for all that is left to chance after them."""
    random = given["random_state"]
    if not isinstance(random, np.random.RandomState):
        random = np.random.RandomState(np.random.randint(2**31) if random is None else random)
    hidden = map(int, np.atleast_1d(given["hidden_layer_sizes"]))
    activation = "sigmoid" if given["activation"] == "logistic" else given["activation"]
    sizes = (features, *hidden, output_units(classes))
    return Network.start(sizes, activation, given["init"], random), random.randint(2**31 - 1)


def _finish(trainer: Trainer, held_out: Examples | None, watch: Watch | None, stopped: bool) -> Fit:
    network, plan = trainer.network, trainer.plan
    monitor = Monitor(network, watch, plan.epochs)
    early = EarlyStopping(network, held_out, plan.tol or 0, plan.patience) if held_out else None
    monitor.record(trainer.score.cost)
    reason = "stopped" if stopped else _run(trainer, monitor, early)

    kept_epoch = trainer.epoch
    # A mean over batches lags behind the weights, so the entries that matter are measured afresh.
    if plan.batch_size and kept_epoch and not trainer.exploded:
        monitor.costs[-1] = trainer.measure().cost
        trainer.memory.divergence.note(trainer.score)
    if not np.isfinite(network.parameters).all():
        monitor.costs[-1] = math.nan
    if early and early.best_epoch < kept_epoch and not trainer.exploded:
        kept_epoch, network.parameters[:] = early.best_epoch, early.best_parameters
        monitor.costs[kept_epoch] = trainer.measure().cost
    return Fit(
        network=network,
        plan=plan,
        costs=monitor.costs,
        watched_costs=monitor.watched_costs,
        snapshots=monitor.snapshots(kept_epoch),
        kept_epoch=kept_epoch,
        stop_reason="diverged" if trainer.diverged else reason,
        memory=trainer.memory,
    )


def _run(trainer: Trainer, monitor: Monitor, early: EarlyStopping | None) -> StopReason:
    """Take epochs until there is a reason not to."""
    plan, parameters = trainer.plan, trainer.network.parameters
    convergence = None if plan.tol is None else Convergence(plan.tol, plan.patience)
    divergence = trainer.memory.divergence
    while not divergence.exploded:
        if early and early.says_stop(trainer.epoch):
            return "early_stopping"
        if convergence and convergence.reached(trainer.score.loss):
            return "converged"
        if trainer.epoch == plan.epochs:
            return "max_iter"
        last_finished = parameters.copy()
        try:
            if not trainer.advance():
                return "converged"
        except FitInterrupted:
            # Half an epoch could not be repeated by asking for a number of epochs.
            parameters[:] = last_finished
            return "stopped"
        monitor.record(trainer.score.cost)
    return "diverged"
