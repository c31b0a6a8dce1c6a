"""The strong recipe: several small networks that train side by side, as one stack of matrices.

Each member holds out other rows, and keeps the weights that did best on them.
"""

from collections.abc import Callable

import numpy as np

from nn.activations import Array
from nn.examples import Examples
from nn.learner import Learner
from nn.network import Network
from nn.objective import Evaluation, Objective
from nn.splitting import Rows, Splitter
from nn.stopping import Divergence, StopReason
from nn.training import Plan

HELD_OUT, MOST_HELD_ROWS = 1 / 6, 5000
"""What each member holds out."""
PATIENCE = 40
"""Training ends once the held-out cost has not fallen for this many steps, or a third of all."""


class Team:
    """`network` holds each member's best weights so far. `check` may raise to abandon an epoch."""

    def __init__(
        self,
        start: Network,
        examples: Examples,
        splitter: Splitter,
        plan: Plan,
        check: Callable[[], None] | None,
    ) -> None:
        self.plan, self.epoch, self.kept_epoch = plan, 0, 0
        self.highest_cost = 0.0
        share = min(HELD_OUT, MOST_HELD_ROWS / len(examples))
        members = len(start.parameters)
        splits = [splitter.hold_out(share, plan.seed, part) for part in range(members)]
        self.held: list[Rows] = [held for _, held in splits]
        # All members read the same batches, and a held-out row counts for nothing.
        counted = np.zeros((len(examples), members), np.float32)
        for member, (rest, _) in enumerate(splits):
            counted[rest, member] = len(examples) / len(rest)
        self._examples = examples.weighted(counted)
        self._learner = Learner(start, examples, counted, plan, check)
        self.network = self._learner.mean.copy()

        self._judges = [
            (Objective(self._learner.mean.member(member), check=check), examples.subset(held))
            for member, held in enumerate(self.held)
        ]
        self._best_costs = self._held_out_costs()
        self._lowest, self._lowest_step = self._best_costs.mean(), 0
        self._divergence = Divergence(self._best_costs.mean(), examples, start.classes)
        self._random = np.random.default_rng(plan.seed)

    def advance(self) -> StopReason | None:
        """Train for an epoch, unless there is a reason not to."""
        steps = self._learner.steps
        if self._divergence.exploded:
            return "diverged"
        if steps - self._lowest_step >= max(PATIENCE, self._lowest_step / 2):
            return "early_stopping"
        if self.epoch == self.plan.epochs:
            return "max_iter"
        size = self.plan.batch_size or len(self._examples)
        batches = self._examples.batches(self.network, size, self._random)
        scores = np.array([self._learner.step(blocks)[:3] for _, blocks in batches])
        costs = self._held_out_costs()
        self.epoch += 1
        score = Evaluation(*(each.mean() for each in scores.swapaxes(0, 1)))
        self._divergence.note(score)
        self.highest_cost = float(np.maximum(self.highest_cost, score.cost))
        if (better := costs <= self._best_costs).any():
            self._best_costs[better] = costs[better]
            self.network.parameters[better] = self._learner.mean.parameters[better]
            self.kept_epoch = self.epoch
        if costs.mean() <= self._lowest:
            self._lowest, self._lowest_step = costs.mean(), self._learner.steps
        return None

    @property
    def diverged(self) -> bool:
        return self._divergence.ended_badly(self._best_costs.mean())

    def _held_out_costs(self) -> Array:
        """0 for a member with no rows to hold out, which so keeps its latest weights."""
        return np.array(
            [
                judge.evaluate(held.lazy_blocks(judge.network), False).weighted_cost
                if len(held)
                else 0.0
                for judge, held in self._judges
            ]
        )
