"""From parameters and rows to a trained network, without scikit-learn.

Both `start` and `fit` take `NeuralNetClassifier`'s parameters as keywords. X must be finite, and y
holds class numbers from 0. `classes` says how many there are, if y may lack the last of them.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nn import recipe
from nn.activations import Array
from nn.checks import checked_examples, checked_parameters
from nn.examples import Examples
from nn.monitor import FitInterrupted, Monitor, Watch
from nn.network import Network
from nn.outputs import output_units
from nn.pieces import Pieces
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
    memory: Memory | None = None
    held_out: tuple[Array, Array] | None = None
    """Rows that members of an ensemble held out, and those members' probabilities for them."""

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
    given = checked_parameters(parameters)
    return prepare(given, *checked_rows(given, X, y, sample_weight, classes, splitter)).trainer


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
    given = checked_parameters(parameters)
    rows = checked_rows(given, X, y, sample_weight, classes, splitter)
    if watch:
        watch.check_rows(np.shape(X)[1], rows.classes)
    with training_conditions():
        return _finish(prepare(given, *rows, watch), watch)


class Material(NamedTuple):
    examples: Examples
    classes: int
    splitter: Splitter


def checked_rows(
    given: dict[str, Any],
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
    classes: int | None,
    splitter: Splitter | None,
    pieces: Pieces | None = None,
) -> Material:
    classes = classes or max(2, int(np.max(y)) + 1)
    examples = checked_examples(X, y, classes, sample_weight, given["class_weight"], pieces)
    splitter = Splitter(examples.labels) if splitter is None else splitter
    if len(splitter) != len(examples):
        raise ValueError(f"The splitter has {len(splitter)} rows, and X has {len(examples)}.")
    if sample_weight is not None:
        counted = np.flatnonzero(np.asarray(sample_weight))
        examples, splitter = examples.subset(counted), splitter.subset(counted)
    return Material(examples, classes, splitter)


class Course:
    """One network's training, with the rules that end it. `held_out` rows stop it early."""

    def __init__(self, trainer: Trainer, held_out: Examples | None, stopped: bool) -> None:
        self.trainer, plan = trainer, trainer.plan
        self.reason: StopReason | None = "stopped" if stopped else None
        self.early = held_out and EarlyStopping(
            trainer.network, held_out, plan.tol or 0, plan.patience
        )
        self._convergence = None if plan.tol is None else Convergence(plan.tol, plan.patience)
        self.reason = self.reason or self._reason_to_end()

    def advance(self) -> bool:
        """Train for an epoch, unless there is a `reason` not to."""
        if self.reason:
            return False
        parameters = self.trainer.network.parameters
        last_finished = parameters.copy()
        try:
            advanced = self.trainer.advance()
        except FitInterrupted:
            # Half an epoch could not be repeated by asking for a number of epochs.
            parameters[:], self.reason = last_finished, "stopped"
            return False
        self.reason = self._reason_to_end() if advanced else "converged"
        return advanced

    def _reason_to_end(self) -> StopReason | None:
        trainer = self.trainer
        if trainer.memory.divergence.exploded:
            return "diverged"
        if self.early and self.early.says_stop(trainer.epoch):
            return "early_stopping"
        if self._convergence and self._convergence.reached(trainer.score.loss):
            return "converged"
        return "max_iter" if trainer.epoch == trainer.plan.epochs else None


def prepare(
    given: dict[str, Any],
    examples: Examples,
    classes: int,
    splitter: Splitter,
    watch: Watch | None = None,
) -> Course:
    """A course at epoch 0, its penalty chosen. The watch may stop it even before that."""
    network, seed = untrained(given, examples.features, classes)
    plan = recipe.settle(given, len(examples), seed)
    check, stopped = watch.check if watch and watch.keep_going else None, False
    if given["alpha"] == "auto":
        try:
            with training_conditions():
                alpha, _ = recipe.choose_alpha(network, examples, splitter, seed, check)
            plan = replace(plan, alpha=alpha)
        except FitInterrupted:
            stopped = True

    held_out = None
    if given["early_stopping"]:
        rest, held = splitter.hold_out(given["validation_fraction"], seed)
        if not len(held):
            raise ValueError("Early stopping needs rows to hold out, and too few can be spared.")
        examples, held_out = examples.subset(rest), examples.subset(held)
    with training_conditions():
        return Course(Trainer(network, examples, plan, check), held_out, stopped)


def try_out(
    X: ArrayLike, y: ArrayLike, *, classes: int, splitter: Splitter, **parameters: Any
) -> tuple[float, float]:
    """The penalty that "auto" would choose, and the cost on held-out rows that it reached."""
    given = checked_parameters(parameters)
    examples, _, splitter = checked_rows(given, X, y, None, classes, splitter)
    network, seed = untrained(given, examples.features, classes)
    with training_conditions():
        return recipe.choose_alpha(network, examples, splitter, seed)


def untrained(given: dict[str, Any], features: int, classes: int) -> tuple[Network, int]:
    """The starting weights, and a seed for all that is left to chance after them."""
    random = given["random_state"]
    if not isinstance(random, np.random.RandomState):
        random = np.random.RandomState(np.random.randint(2**31) if random is None else random)
    hidden = map(int, np.atleast_1d(given["hidden_layer_sizes"]))
    activation = "sigmoid" if given["activation"] == "logistic" else given["activation"]
    sizes = (features, *hidden, output_units(classes))
    return Network.start(sizes, activation, given["init"], random), random.randint(2**31 - 1)


def _finish(course: Course, watch: Watch | None) -> Fit:
    trainer, early = course.trainer, course.early
    network, plan = trainer.network, trainer.plan
    monitor = Monitor(network, watch, plan.epochs)
    monitor.record(trainer.score.cost)
    while course.advance():
        monitor.record(trainer.score.cost)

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
        stop_reason="diverged" if trainer.diverged else course.reason or "max_iter",
        memory=trainer.memory,
    )
