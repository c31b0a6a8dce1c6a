"""One training, with every change made on the way. Any epoch can be had again, exactly.

Training is repeatable, so only a few trainers are kept, and the epochs between are made anew.
"""

import math
import time
from array import array
from dataclasses import dataclass

import numpy as np

from banknote_lab.analysis.sandbox.material import Material, Point
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MAX_EPOCHS
from banknote_lab.settings import Settings
from nn.activations import Array
from nn.network import Network
from nn.training import Trainer, training_conditions

STEERABLE = ("solver", "learning_rate", "batch_size", "penalty", "momentum")
"""The settings that can change without starting again."""
SAVED_BYTES, SAVED_EVERY = 4 * 2**20, 100
BYTES_PER_WEIGHT = 100
"""In a trainer: the weight, its gradient, and L-BFGS's twenty vectors."""
RECENT = 3
"""The latest saved trainers always stay. Training runs a little ahead of the epoch on show, and a
change there must not wait for a long replay."""
SCORES = 3
"""For each epoch: the training cost, the test cost, and the share of test rows called rightly."""

DIVERGED = "Training has diverged."
CONVERGED = "L-BFGS finds no lower cost, so training ends here."
AT_LIMIT = f"Training ends at {MAX_EPOCHS:,} epochs."


@dataclass(frozen=True)
class Change:
    """How training goes on from an epoch."""

    epoch: int
    settings: Settings
    points: tuple[Point, ...]
    weight: tuple[int, int, int, float] | None = None
    """A layer, a unit, a source, and the value that the weight between them is set to."""


class Timeline:
    first = 0

    def __init__(self, material: Material, settings: Settings) -> None:
        self.material, self.changes = material, list[Change]()
        self._origin = material.start(settings)
        self._head = self._origin.fork()
        self._saved: dict[int, Trainer] = {}
        trainer_bytes = BYTES_PER_WEIGHT * self.weight_count
        self._most_saved = min(max(SAVED_BYTES // trainer_bytes, RECENT + 1), 64)
        self._test_codes = material.dataset.codes[material.test]
        self._test_places = np.arange(len(material.test)), self._test_codes
        self.scores = array("f")
        self.ending = ""
        """Why there is no epoch after the last, once that is known."""
        self.seconds, self._steps = 0.0, 0
        self._score()
        size = 2 * material.nbytes + (self._most_saved + 2) * trainer_bytes
        with memory.reserve(size, "The live picture", "Use a smaller network."):
            memory.hold(self, size)

    @property
    def sizes(self) -> tuple[int, ...]:
        return self._origin.network.sizes

    @property
    def weight_count(self) -> int:
        return self._origin.network.parameters.size

    @property
    def last(self) -> int:
        return len(self.scores) // SCORES - 1

    @property
    def seconds_per_epoch(self) -> float:
        """Of processor time, since the last change."""
        return self.seconds / max(self._steps, 1)

    def weights(self, start: int, count: int, seconds: float = math.inf) -> tuple[int, list[Array]]:
        """The first epoch given, and the weights of up to `count` from there.

        If training ends or time runs out before `start`, it gives the epoch that was reached.
        """
        began = time.thread_time()

        def step() -> bool:
            return time.thread_time() < began + seconds and self._step()

        with training_conditions():
            self._go_back_to(start)
            while self._head.epoch < start and step():
                pass
            self._save()
            first, frames = self._head.epoch, [self._head.network.parameters.copy()]
            while first == start and len(frames) < count and step():
                frames.append(self._head.network.parameters.copy())
        self.seconds += time.thread_time() - began
        return first, frames

    def network(self, epoch: int) -> Network:
        self.weights(epoch, 1)
        return self._head.network.copy()

    def change(self, change: Change) -> None:
        """Forget all that came after the change's epoch, which must have been reached."""
        self.weights(change.epoch, 1)
        self.changes = [*(each for each in self.changes if each.epoch <= change.epoch), change]
        self._apply(change)
        self._saved = {epoch: each for epoch, each in self._saved.items() if epoch < change.epoch}
        del self.scores[SCORES * change.epoch :]
        self._score()
        self._save()
        self.ending, self.seconds, self._steps = "", 0.0, 0

    def _go_back_to(self, epoch: int) -> None:
        """Put the head at `epoch` or before it, as near as can be without training."""
        nearest = max((saved for saved in self._saved if saved <= epoch), default=-1)
        if nearest <= self._head.epoch <= epoch:
            return
        self._head = self._saved.get(nearest, self._origin).fork()
        if nearest < 0:
            self._apply_changes()

    def _step(self) -> bool:
        epoch = self._head.epoch
        if self.ending and epoch == self.last:
            return False
        if not self._head.step():
            self.ending = CONVERGED
            return False
        self._steps += 1
        if not np.isfinite(self._head.network.parameters).all():
            self.ending = DIVERGED
            self.weights(epoch, 1)  # The last that can be drawn.
            return False
        self._apply_changes()
        if epoch == self.last:
            self._score()
            self.ending = DIVERGED if self._head.exploded else AT_LIMIT * (self.last == MAX_EPOCHS)
        if self._head.epoch % SAVED_EVERY == 0:
            self._save()
        return True

    def _apply_changes(self) -> None:
        for change in self.changes:
            if change.epoch == self._head.epoch:
                self._apply(change)

    def _apply(self, change: Change) -> None:
        head, settings = self._head, change.settings
        if len(head.examples) != len(self.material.train) + len(change.points):
            head.take_rows(self.material.examples(settings, change.points))
        # Naming the penalty also makes L-BFGS forget the curvature of the earlier loss.
        head.change(
            solver=settings.solver,
            rate=settings.learning_rate,
            batch_size=None if settings.batch_size == "all" else settings.batch_size,
            alpha=settings.penalty,
            momentum=settings.momentum,
        )
        if change.weight:
            head.set_weight(*change.weight)

    def _score(self) -> None:
        logs = self._head.network.class_log_probabilities(self.material.test_inputs)
        right = np.count_nonzero(logs.argmax(axis=1) == self._test_codes)
        test_cost = -logs[self._test_places].sum() / len(logs)
        self.scores.extend((self._head.score.cost, test_cost, right / len(logs)))

    def _save(self) -> None:
        """When there are too many, the one that leaves the smallest gap goes."""
        saved, epoch = self._saved, self._head.epoch
        saved[epoch] = saved.pop(epoch) if epoch in saved else self._head.fork()
        if len(saved) > self._most_saved:
            epochs = [0, *sorted(saved), self.last]
            gaps = {epochs[at]: epochs[at + 1] - epochs[at - 1] for at in range(1, len(saved) + 1)}
            del saved[min(list(saved)[:-RECENT], key=gaps.__getitem__)]
