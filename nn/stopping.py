"""The reasons to end training: the loss has levelled off, held-out rows lose, or it diverged."""

import math
from typing import Literal

import numpy as np

from nn.examples import Examples
from nn.network import Network
from nn.objective import Evaluation, Objective

StopReason = Literal["converged", "max_iter", "early_stopping", "stopped", "diverged"]

# A loss this many times its best, and this much more, is a spike and not the noise of batches.
_SPIKE_FACTOR, _SPIKE_MARGIN = 1.25, 0.02
# Multiples of an untrained network's cost.
_WORSE, _JUMP, _EXPLOSION = 1.05, 3, 1000
# Shares of the cost of guessing.
_LEARNT, _NO_BETTER = 0.75, 0.99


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


class Divergence:
    """The one definition of training that has failed, from the costs that it went through.

    All costs here count each row by its importance, as training does, so class weights cannot
    make a sound run look bad. Nor can a penalty, which pulls no further than to even odds.
    """

    def __init__(self, start: float, examples: Examples, classes: int) -> None:
        totals = np.bincount(examples.labels, examples.importance) / len(examples)
        totals = totals[totals > 0]
        self._guessing = -float(totals @ np.log(totals / totals.sum()))  # the classes' shares
        self._untrained = max(start, float(totals.sum()) * math.log(classes))  # or even odds
        self._thrown = False
        self.has_learnt = False
        """It has beaten guessing, penalty and all, so no penalty can account for falling back."""
        self.exploded = not math.isfinite(start)
        """There is no way back: the weights stay absurd, even if the cost falls again."""

    def note(self, score: Evaluation) -> None:
        cost = score.weighted_cost
        if not cost < _JUMP * self._untrained:  # true of NaN too
            self._thrown = True
            self.exploded |= not cost < _EXPLOSION * self._untrained
        elif score.loss < _LEARNT * self._guessing:
            self.has_learnt = True
        elif self.has_learnt and cost > _NO_BETTER * self._guessing:
            self._thrown = True

    def ended_badly(self, cost: float) -> bool:
        """Whether training that ends at this cost has diverged. Slow learning has not."""
        stranded = self._thrown and cost > _NO_BETTER * self._guessing
        return self.exploded or stranded or cost > _WORSE * self._untrained
