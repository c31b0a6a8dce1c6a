"""Training several networks on one table, and answering with the mean of their probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nn import fitting, recipe
from nn.activations import ACTIVATIONS, Array
from nn.checks import checked_parameters
from nn.examples import Examples
from nn.fitting import Fit, Material
from nn.monitor import FitInterrupted, Watch
from nn.network import Network, as_floats
from nn.passes import Block, forward
from nn.pieces import Pieces
from nn.speed.workspace import Workspace
from nn.splitting import Splitter
from nn.stopping import StopReason
from nn.team import Team
from nn.training import training_conditions

CURVE_ROWS = 500
"""The training cost is followed on at most about this many rows."""


def mean_probabilities(network: Network, X: ArrayLike) -> Array:
    """(rows, classes), of a stack of networks or of one."""
    probabilities = network.class_probabilities(X)
    return probabilities.mean(axis=0) if probabilities.ndim > 2 else probabilities


def fit(
    X: ArrayLike,
    y: ArrayLike,
    *,
    members: int = 1,
    pieces: Pieces | None = None,
    classes: int | None = None,
    watch: Watch | None = None,
    splitter: Splitter | None = None,
    solver: str = "auto",
    **parameters: Any,
) -> Fit:
    """As `nn.fitting.fit`, for any number of networks, and with the solver "muon" too.

    Entry i of each curve is the cost of what would be kept if training ended after i epochs.
    """
    if members == 1 and not pieces and solver != "muon":
        return fitting.fit(
            X, y, classes=classes, watch=watch, splitter=splitter, solver=solver, **parameters
        )
    given, watch = checked_parameters(parameters), watch or Watch()
    # One stream, from which each member draws other starting weights.
    given.update(solver=solver, random_state=np.random.RandomState(given["random_state"]))
    rows = fitting.checked_rows(given, X, y, None, classes, splitter, pieces)
    watch.check_rows(np.shape(X)[1], rows.classes)
    followed = [rows.examples.subset(rows.splitter.sample(CURVE_ROWS, 0))]
    if watch.rows is not None and len(watch.rows):
        followed.append(Examples(as_floats(watch.rows), np.asarray(watch.labels), pieces=pieces))

    with training_conditions():
        team = (_team if solver == "muon" else _Stated)(given, rows, members, watch)
        curves, reason = _follow(team, followed, watch)
        if isinstance(team, Team) and team.diverged:  # The best weights so far would hide it.
            curves[0][-1] = team.highest_cost
            curves[1][-1:] = [np.nan] * bool(curves[1])
        return Fit(
            network=team.network if members > 1 else team.network.member(0),
            plan=team.plan,
            costs=curves[0],
            watched_costs=curves[1],
            snapshots=[],
            kept_epoch=team.kept_epoch,
            stop_reason="diverged" if team.diverged else reason,
            held_out=_held_out(team, rows.examples) if isinstance(team, Team) else None,
        )


def _team(given: dict[str, Any], rows: Material, members: int, watch: Watch) -> Team:
    examples, classes, splitter = rows
    starts, seeds = zip(
        *(fitting.untrained(given, examples.features, classes) for _ in range(members)), strict=True
    )
    plan = recipe.settle(given, len(examples), seeds[0])
    return Team(Network.stack(starts), examples, splitter, plan, watch.check)


class _Stated:
    """Networks that each train as a lone one would, from other starting weights, in step."""

    def __init__(self, given: dict[str, Any], rows: Material, members: int, watch: Watch) -> None:
        first = fitting.prepare(given, *rows, watch)
        self.plan, self.epoch, self.kept_epoch = first.trainer.plan, 0, 0
        given = given | {"alpha": self.plan.alpha}
        self._courses = [first] + [fitting.prepare(given, *rows, watch) for _ in range(members - 1)]
        self.network = Network.stack([course.trainer.network for course in self._courses])

    def advance(self) -> StopReason | None:
        advanced = [course.advance() for course in self._courses]
        reasons = [course.reason for course in self._courses]
        if "stopped" in reasons:
            return "stopped"
        if not any(advanced):
            return "max_iter" if "max_iter" in reasons else reasons[0]
        self.epoch, kept = self.epoch + 1, []
        for course, parameters in zip(self._courses, self.network.parameters, strict=True):
            early, trainer = course.early, course.trainer
            parameters[:] = early.best_parameters if early else trainer.network.parameters
            kept.append(early.best_epoch if early else trainer.epoch)
        self.kept_epoch = max(kept)
        return None

    @property
    def diverged(self) -> bool:
        return any(course.trainer.diverged for course in self._courses)


def _follow(
    team: Team | _Stated, followed: Sequence[Examples], watch: Watch
) -> tuple[tuple[list[float], list[float]], StopReason]:
    """Train to the end, noting the cost on the training rows and on any watched ones."""
    curves: tuple[list[float], list[float]] = [], []
    work = Workspace()
    reason = None
    while not reason:
        for curve, examples in zip(curves, followed, strict=False):
            changed = team.kept_epoch == team.epoch
            curve.append(_cost(team.network, examples, work) if changed else curve[-1])
        if watch.on_epoch and team.epoch:
            watch.on_epoch(*curves, team.plan.epochs)
        try:
            reason = team.advance()
        except FitInterrupted:
            reason = "stopped"
    return curves, reason


def _logits(network: Network, block: Block, work: Workspace) -> Array:
    return forward(network.weights, ACTIVATIONS[network.activation], block.X, work)[1]


def _cost(stack: Network, examples: Examples, work: Workspace) -> float:
    """The cross-entropy of the members' mean probabilities."""

    def total(block: Block, work: Workspace) -> tuple[float]:
        costs, _ = stack.output.cost(_logits(stack, block, work), block.Y)
        least = costs.min(axis=0)  # Taken out, so that exp cannot round every member to 0.
        return (float((least - np.log(np.exp(least - costs).mean(axis=0))).sum(dtype=float)),)

    return work.add_up(total, examples.lazy_blocks(stack))[0] / len(examples)


def _held_out(team: Team, examples: Examples) -> tuple[Array, Array] | None:
    """The rows that were held out, and the mean probabilities of the members that held them."""
    rows = np.unique(np.concatenate(team.held))
    sums = np.zeros((len(rows), team.network.classes))
    for number, held in enumerate(team.held):
        member = team.network.member(number)
        if len(held):
            blocks = examples.subset(held).lazy_blocks(member)
            each = [member.class_probabilities(blocks[i].X[:-1].T) for i in range(len(blocks))]
            sums[np.searchsorted(rows, held)] += np.concatenate(each)
    return (rows, sums / sums.sum(axis=1, keepdims=True)) if len(rows) else None
