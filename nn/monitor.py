"""Following a fit from outside: its curves, its snapshots, and asking it to stop."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nn.activations import Array
from nn.examples import Examples
from nn.network import Network
from nn.objective import Objective

MOST_SNAPSHOTS = 30
# Weights change fastest at first, so the gaps between snapshots grow by this factor.
_SNAPSHOT_SPACING = 1.1


class FitInterrupted(Exception):
    """`Watch.keep_going` said no. This never leaves `fit`."""


@dataclass(frozen=True)
class Watch:
    """What a caller wants to see of a fit. Apart from stopping it, nothing here steers training."""

    rows: Array | None = None
    """Rows to score after every epoch, (rows, features)."""
    labels: Array | None = None
    """Their classes, numbered from 0 in the order of `classes_`."""
    on_epoch: Callable[[list[float], list[float], int], None] | None = None
    """Given the live lists of training and watched costs, and the most epochs there can be."""
    keep_going: Callable[[], bool] | None = None
    """Asked before every block of rows, on the thread that called `fit`. False stops the fit."""

    def check(self) -> None:
        if self.keep_going and not self.keep_going():
            raise FitInterrupted

    def check_rows(self, features: int, classes: int) -> None:
        if self.rows is None:
            return
        labels = np.asarray(self.labels)
        if labels.ndim != 1 or np.shape(self.rows) != (len(labels), features):
            raise ValueError(f"Watched rows need {features} features and one label each.")
        if not np.isin(labels, range(classes)).all():
            raise ValueError(
                f"Watched labels must be from 0 to {classes - 1}, in the order of classes_."
            )


class Monitor:
    """Records every epoch for all solvers. Entry i of each curve is the cost after i epochs."""

    def __init__(self, network: Network, watch: Watch | None, planned_epochs: int) -> None:
        self.costs: list[float] = []
        self.watched_costs: list[float] = []
        self._network, self._watch, self._planned_epochs = network, watch, planned_epochs
        self._snapshots: list[tuple[int, Network]] = []
        self._next_snapshot = 0.0
        self._watched = []
        if watch and watch.rows is not None and len(watch.rows):
            watched = Examples(np.asarray(watch.rows), np.asarray(watch.labels, np.intp))
            self._watched = watched.blocks(network)
            self._scorer = Objective(network)

    @property
    def epoch(self) -> int:
        return len(self.costs) - 1

    def record(self, cost: float) -> None:
        """Note the epoch that has just ended, whose weights the network holds."""
        if self._watched:
            self.watched_costs.append(
                self._scorer.evaluate(self._watched, with_gradient=False).cost
            )
        self.costs.append(cost)
        if self._watch is None:
            return
        if self.epoch >= self._next_snapshot:
            self._snapshots.append((self.epoch, self._network.copy()))
            self._next_snapshot = self.epoch * _SNAPSHOT_SPACING
        if self._watch.on_epoch and self.epoch:
            self._watch.on_epoch(self.costs, self.watched_costs, self._planned_epochs)

    def snapshots(self, kept_epoch: int) -> list[tuple[int, Network]]:
        """The network on its way from the start to the weights it now holds, `kept_epoch`'s."""
        if self._watch is None:
            return []
        taken = [snapshot for snapshot in self._snapshots if snapshot[0] < kept_epoch]
        taken.append((kept_epoch, self._network.copy()))
        chosen = np.linspace(0, len(taken) - 1, min(len(taken), MOST_SNAPSHOTS))
        return [taken[round(index)] for index in chosen]
