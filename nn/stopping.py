"""The reasons to end training: the loss has levelled off, held-out rows lose, or it diverged."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nn.examples import Examples
from nn.network import Network
from nn.objective import Objective

StopReason = Literal["converged", "max_iter", "early_stopping", "stopped", "diverged"]

# A loss this many times its best, and this much more, is a spike and not the noise of batches.
_SPIKE_FACTOR, _SPIKE_MARGIN = 1.25, 0.02
# Costs within this factor of one another are much the same.
_MARGIN = 1.05
# How many times the cost of the start, or of guessing, is a jump, and how many an explosion.
_JUMP, _EXPLOSION = 3, 1000


class Plateau:
    """Tells when a value has gone `patience` epochs without falling by more than `tol` in all."""

    def __init__(self, tol: float, patience: int) -> None:
        self._tol, self._patience = tol, patience
        self._level, self._waited = math.inf, 0

    def reached(self, value: float) -> bool:
        if self._has_moved(value):
            self._level, self._waited = value, 0
        else:
            self._waited += 1
        return self._waited >= self._patience

    def _has_moved(self, value: float) -> bool:
        return value < self._level - self._tol


class Convergence(Plateau):
    """A plateau of the training loss. After a spike, it is the way down from there that counts."""

    def _has_moved(self, value: float) -> bool:
        return super()._has_moved(value) or value > _SPIKE_FACTOR * self._level + _SPIKE_MARGIN


class EarlyStopping:
    """Scores each epoch on held-out rows, and remembers the best."""

    def __init__(self, network: Network, held_out: Examples, tol: float, patience: int) -> None:
        self._objective, self._blocks = Objective(network), held_out.blocks(network)
        self._plateau = Plateau(tol, patience)
        self._best_loss = math.inf
        self.best_epoch, self.best_parameters = 0, network.parameters.copy()

    def says_stop(self, epoch: int) -> bool:
        loss = self._objective.evaluate(self._blocks, with_gradient=False).loss
        if loss < self._best_loss:
            self._best_loss, self.best_epoch = loss, epoch
            self.best_parameters[:] = self._objective.network.parameters
        return self._plateau.reached(loss)


@dataclass
class Divergence:
    """The one definition of training that has failed, from the costs that it went through.

    All costs here count each row by its importance, as training does. Class weights that pull to
    even odds therefore lower them, and a penalty can pull them no higher than `guessing`.
    """

    start: float
    guessing: float
    """The cost of giving every row the classes' shares, without looking at it."""
    even_odds: float
    """The cost of giving every class the same probability."""
    peak: float = 0

    @classmethod
    def at_start(cls, cost: float, examples: Examples, classes: int) -> "Divergence":
        totals = np.bincount(examples.labels, examples.importance) / len(examples)
        totals = totals[totals > 0]
        guessing = -float(totals @ np.log(totals / totals.sum()))
        return cls(cost, guessing, float(totals.sum()) * math.log(classes), cost)

    def note(self, cost: float) -> None:
        if not cost <= self.peak:  # true of NaN too
            self.peak = cost

    @property
    def exploded(self) -> bool:
        """There is no way back: weights that caused such a cost stay absurd, even if it falls."""
        return not self.peak < _EXPLOSION * max(self.start, self.even_odds)

    def ended_badly(self, cost: float) -> bool:
        """Whether training that ends at this cost has diverged. Slow learning has not."""
        worse_than_untrained = cost > _MARGIN * max(self.start, self.guessing)
        jumped = self.peak > _JUMP * max(self.start, self.even_odds)
        return self.exploded or worse_than_untrained or (jumped and cost > self.guessing / _MARGIN)
