"""Training, one epoch at a time. It can be paused, copied, changed and taken up again."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nn.examples import Examples
from nn.lbfgs import LBFGS
from nn.network import Network
from nn.objective import Evaluation, Objective
from nn.passes import Block
from nn.solvers import Adam, GradientDescent
from nn.speed.threads import one_blas_thread
from nn.stopping import Divergence


@dataclass(frozen=True)
class Plan:
    """How to train, with nothing left to "auto"."""

    solver: str
    alpha: float
    epochs: int
    batch_size: int | None
    """None if each step takes every row."""
    rate: float
    momentum: float
    tol: float | None
    patience: int
    seed: int


@dataclass
class Memory:
    """All that training carries from one epoch to the next, apart from the weights."""

    solver: GradientDescent | Adam | LBFGS
    batch_order: np.random.Generator
    divergence: Divergence


@contextmanager
def training_conditions() -> Iterator[None]:
    """Repeatable sums, and silence about overflow, which shows as divergence."""
    with one_blas_thread(), np.errstate(all="ignore"):
        yield


class Trainer:
    """Trains `network` in place. `score` is that of its weights after `epoch` epochs.

    With mini-batches, an epoch's score is the mean over its batches, each taken before its step.
    It is for the caller to stop: `nn.fitting` starts a trainer, and runs one to its end.

    `check` is called before each block of rows, and may raise to abandon the epoch. `memory` takes
    up where a trainer on other rows left off.
    """

    def __init__(
        self,
        network: Network,
        examples: Examples,
        plan: Plan,
        check: Callable[[], None] | None = None,
        memory: Memory | None = None,
    ) -> None:
        self.network, self.examples, self.plan, self.epoch = network, examples, plan, 0
        self._check = check
        self._objective = self._new_objective(check)
        self.measure()
        self.memory = memory or Memory(
            self._new_solver(), np.random.default_rng(plan.seed), self._new_divergence()
        )

    def step(self) -> bool:
        """Train for one epoch. False, with nothing changed, if L-BFGS finds no lower loss."""
        with training_conditions():
            return self.advance()

    def advance(self) -> bool:
        """`step`, for a loop that is already under `training_conditions`."""
        solver = self.memory.solver
        if isinstance(solver, LBFGS):
            score = solver.step(self._objective, self._blocks, self._score_with_gradient())
        elif self.plan.batch_size:
            score = self._step_by_batches(solver, self.plan.batch_size)
        else:
            gradient = self._score_with_gradient().gradient
            solver.update(self.network.parameters, gradient, self.plan.rate)
            # The pass that gives this epoch's cost also finds the next step, if one is planned.
            score = self._objective.evaluate(self._blocks, self.epoch + 1 != self.plan.epochs)
        if score is None:
            return False
        self.score, self.epoch = score, self.epoch + 1
        self.memory.divergence.note(score)
        return True

    def measure(self) -> Evaluation:
        """Score the present weights afresh, on all the rows. `check` cannot interrupt it."""
        whole = self.plan.batch_size is None
        blocks = self._blocks if whole else self.examples.lazy_blocks(self.network)
        objective = self._new_objective(None) if self._check else self._objective
        with training_conditions():
            self.score = objective.evaluate(blocks, whole and self.epoch < self.plan.epochs)
        return self.score

    def fork(self) -> "Trainer":
        """A trainer that goes its own way from here. Only the rows are shared."""
        twin = copy.copy(self)
        twin.network, twin.memory = self.network.copy(), copy.deepcopy(self.memory)
        twin._objective = twin._new_objective(self._check)
        return twin

    def change(self, **changes: Any) -> None:
        """Go on with another `rate`, `batch_size`, `alpha`, `momentum` or `solver`."""
        before, plan = self.plan, replace(self.plan, **changes)
        if plan.solver == "lbfgs" or (plan.batch_size or 0) >= len(self.examples):
            plan = replace(plan, batch_size=None)
        self.plan = plan
        # The curvature that L-BFGS has learnt belongs to one loss.
        if plan.solver != before.solver or (plan.solver == "lbfgs" and "alpha" in changes):
            self.memory.solver = self._new_solver()
        if isinstance(self.memory.solver, GradientDescent):
            self.memory.solver.momentum = plan.momentum
        if "alpha" in changes:
            self._objective = self._new_objective(self._check)
            self.measure()
            self.memory.divergence.has_learnt = False  # under this penalty

    def set_weight(self, layer: int, unit: int, source: int, value: float) -> None:
        """Set the weight into `unit` of a layer from `source`. Source −1 is the unit's bias."""
        self.network.weights[layer][unit, source] = value
        self.take_rows(self.examples)

    def take_rows(self, examples: Examples) -> None:
        """Go on with these rows. Whatever that does to the cost is not held against training."""
        if examples is not self.examples:
            self.examples = examples
            vars(self).pop("_blocks", None)
        self.change(alpha=self.plan.alpha)
        self.memory.divergence = self._new_divergence()

    @property
    def evidence(self) -> float:
        """The training rows, counted by their sample weights. `alpha` is divided by it."""
        return len(self.examples) * self.examples.mean_weight

    @property
    def exploded(self) -> bool:
        """Whether training has diverged for good."""
        return self.memory.divergence.exploded or not np.isfinite(self.network.parameters).all()

    @property
    def diverged(self) -> bool:
        """Whether training has diverged, if it ends here."""
        return self.exploded or self.memory.divergence.ended_badly(self.score.weighted_cost)

    @cached_property
    def _blocks(self) -> list[Block]:
        return self.examples.blocks(self.network)

    def _step_by_batches(self, solver: GradientDescent | Adam, size: int) -> Evaluation:
        network, rows = self.network, len(self.examples)
        cost = weighted_cost = loss = 0.0
        for count, blocks in self.examples.batches(network, size, self.memory.batch_order):
            score = self._objective.evaluate(blocks)
            solver.update(network.parameters, score.gradient, self.plan.rate)
            cost += score.cost * count
            weighted_cost += score.weighted_cost * count
            loss += score.loss * count
        return Evaluation(cost / rows, weighted_cost / rows, loss / rows)

    def _score_with_gradient(self) -> Evaluation:
        if self.score.gradient is None:
            return self._objective.evaluate(self._blocks)
        return self.score

    def _new_divergence(self) -> Divergence:
        return Divergence(self.score.weighted_cost, self.examples, self.network.classes)

    def _new_objective(self, check: Callable[[], None] | None) -> Objective:
        return Objective(self.network, self.plan.alpha / self.evidence, check)

    def _new_solver(self) -> GradientDescent | Adam | LBFGS:
        if self.plan.solver == "lbfgs":
            return LBFGS()
        if self.plan.solver == "adam":
            return Adam(self.network.parameters)
        return GradientDescent(self.network.parameters, self.plan.momentum)
