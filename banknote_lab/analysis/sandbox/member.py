"""One of a run's own networks, for a run whose training a sandbox cannot repeat."""

import math
from array import array

import numpy as np

from banknote_lab.analysis.sandbox.material import Material
from banknote_lab.analysis.sandbox.timeline import Change
from banknote_lab.hosting import memory
from banknote_lab.runs.run import Run
from banknote_lab.runs.splits import Rows
from nn.activations import Array
from nn.network import Network


class Member:
    """It stands in for a `Timeline` that has the run's costs, and only the weights that it kept."""

    ending = ""
    seconds = seconds_per_epoch = 0.0

    def __init__(self, run: Run, number: int) -> None:
        """`number` counts from 1."""
        self.model, self.material = run.model.member(number - 1), Material.of_run(run)
        self.sizes, self.weight_count = self.model.network.sizes, self.model.network.parameters.size
        self.first = self.last = run.kept_epoch
        self.changes = list[Change]()
        training, _ = self._score(self.material.train)
        test, right = self._score(self.material.test)
        self.own_scores = {"training": training, "test": test, "right": right}
        curves = np.c_[run.train_costs, run.test_costs, np.zeros(run.epochs + 1)]
        self.scores = array("f", curves[: self.last + 1].ravel())
        with memory.reserve(self.material.nbytes, "The live picture", "Use a smaller network."):
            memory.hold(self, self.material.nbytes)

    def weights(self, start: int, count: int, seconds: float = math.inf) -> tuple[int, list[Array]]:
        return self.last, [self.model.network.parameters]

    def network(self, epoch: int) -> Network:
        return self.model.network

    def _score(self, rows: Rows) -> tuple[float, float]:
        """The cost, and the share called rightly."""
        chances = self.model.chances(self.material.values(rows))
        codes = self.material.dataset.codes[rows]
        own = chances[np.arange(len(rows)), codes].clip(np.finfo(float).tiny)
        return -float(np.log(own).mean()), float(np.mean(self.model.task.decide(chances) == codes))
