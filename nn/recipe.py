"""What each "auto" means. Every choice is made from the training rows alone."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from nn.defaults import DEFAULTS
from nn.examples import Examples
from nn.network import Network
from nn.objective import Objective
from nn.splitting import Splitter
from nn.stopping import Plateau
from nn.training import Plan, Trainer

FALLBACK_ALPHA = 0.1
"""The penalty when there are too few rows to hold any out, or the search is stopped."""

_ALPHAS = (512, 256, 128, 64, 32, 16, 8, 4, 2, 1, 0.3, 0.1, 0.03)
_USUAL_ALPHA = 4
_FEWEST_ROWS, _MOST_ROWS = 16, 10_000
_HELD_OUT = 0.25
_FIRST_STEPS, _SECOND_CHANCE_STEPS = 15, 40


def settle(parameters: Mapping[str, Any], rows: int, seed: int = 0) -> Plan:
    """The plan for the estimator's parameters, on this many training rows.

    Every "auto" is settled but the penalty's, which takes trial fits: see `choose_alpha`.
    """
    given = DEFAULTS | dict(parameters)
    solver = choose_solver(rows) if given["solver"] == "auto" else given["solver"]
    size, epochs = given["batch_size"], given["max_iter"]
    size = choose_batch_size(solver, rows) if size == "auto" else size
    alpha = 0.0 if solver == "muon" else FALLBACK_ALPHA
    return Plan(
        solver=solver,
        alpha=alpha if given["alpha"] == "auto" else float(given["alpha"]),
        epochs=choose_epochs(solver, rows) if epochs == "auto" else int(epochs),
        batch_size=None if solver == "lbfgs" or size is None or size >= rows else int(size),
        rate=float(given["learning_rate_init"]),
        momentum=float(given["momentum"]),
        tol=given["tol"],
        patience=given["n_iter_no_change"],
        seed=seed,
    )


def choose_solver(rows: int) -> str:
    """L-BFGS reads every row for each step, which is wasteful once a sample says nearly as much."""
    return "lbfgs" if rows < 20_000 else "adam"


def choose_batch_size(solver: str, rows: int) -> int:
    if solver == "muon":  # Its steps are all of one length, so no batch may be a small remainder.
        batches = math.ceil(rows / _between(96, int(4 * math.sqrt(rows)), 1024))
        return math.ceil(rows / batches)
    return _between(128, rows // 128, 2048)


def choose_epochs(solver: str, rows: int) -> int:
    """More rows support a finer fit, but each epoch of batches then holds more steps."""
    if solver == "lbfgs":
        return _between(100, rows // 10, 300)
    if solver == "muon":
        steps = 400 * max(1, rows / 3000) ** 0.25
        return max(4, round(steps * choose_batch_size(solver, rows) / rows))
    return _between(10, 8_000_000 // rows, 200)


def _between(lowest: int, value: int, highest: int) -> int:
    return max(lowest, min(value, highest))


class _Trial:
    """A copy of the network that trains on some rows and is scored on the rest."""

    def __init__(
        self, start: Network, rest: Examples, held_out: Examples, check: Callable[[], None] | None
    ) -> None:
        self._start, self._network = start, start.copy()
        self._trainer = Trainer(self._network, rest, settle({"solver": "lbfgs"}, len(rest)), check)
        self._scorer, self._held_out = Objective(self._network), held_out.blocks(start)
        self._steps = choose_epochs("lbfgs", len(rest)) // 10
        self._steps_owed = _FIRST_STEPS
        self.held_out_rows = len(held_out)

    def restart(self, steps: int) -> None:
        """Go back to the starting weights, and take at least `steps` at the next penalty."""
        self._network.parameters[:] = self._start.parameters
        self._steps_owed = steps

    def held_out_loss(self, penalty: float) -> float:
        """Train on from where the last, stronger penalty left off, which takes few steps."""
        steps, self._steps_owed = max(self._steps, self._steps_owed), 0
        trainer, plateau = self._trainer, Plateau(tol=1e-4, patience=5)
        trainer.change(alpha=penalty * trainer.evidence)
        for _ in range(steps):
            if plateau.reached(trainer.score.loss) or not trainer.advance():
                break
        loss = self._scorer.evaluate(self._held_out, with_gradient=False).loss
        # Weights that the penalty has crushed to nearly zero have no gradient to grow back by.
        if np.linalg.norm(self._network.coefs[0]) < 0.1 * np.linalg.norm(self._start.coefs[0]):
            self.restart(_FIRST_STEPS)
        return loss


def choose_alpha(
    start: Network,
    examples: Examples,
    splitter: Splitter,
    seed: int,
    check: Callable[[], None] | None = None,
) -> tuple[float, float]:
    """Weaken the penalty step by step, for as long as held-out rows gain by it.

    Also returns the cost on those rows, which is infinite if none could be held out.
    """
    if len(examples) > _MOST_ROWS:
        sample = splitter.sample(_MOST_ROWS, seed)
        examples, splitter = examples.subset(sample), splitter.subset(sample)
    rows = len(examples)
    # One quarter of a small table is too few rows to judge by, so a second takes a turn.
    splits = [splitter.hold_out(_HELD_OUT, seed, part) for part in range(2 if rows < 1000 else 1)]
    splits = [(rest, held) for rest, held in splits if len(held)]
    if rows < _FEWEST_ROWS or not splits or np.count_nonzero(np.bincount(examples.labels) > 1) < 2:
        return FALLBACK_ALPHA * examples.mean_weight, math.inf
    trials = [
        _Trial(start, examples.subset(rest), examples.subset(held), check) for rest, held in splits
    ]
    held_out_rows = sum(trial.held_out_rows for trial in trials)
    # Chance patterns pull on the weights with a force of about √(rows·features). A penalty much
    # above that, or near the number of rows, would only hold back real ones.
    strongest = min(math.sqrt(rows * start.sizes[0]) / 3, rows / 8)

    best_alpha, best_loss, best_score = FALLBACK_ALPHA, math.inf, math.inf
    second_chance = True
    for alpha in (alpha for alpha in _ALPHAS if alpha <= strongest):
        loss = sum(trial.held_out_loss(alpha / rows) for trial in trials)
        score = float(np.log(loss)) + _doubt(alpha, held_out_rows)
        if score < best_score:
            best_alpha, best_loss, best_score = alpha, loss, score
        elif loss > 1.1 * best_loss:  # overfitting has set in
            break
        elif alpha <= 1:
            if not second_chance:
                break
            # Neither better nor worse: the strong penalties may have left the network in a rut.
            second_chance = False
            for trial in trials:
                trial.restart(_SECOND_CHANCE_STEPS)
    return float(best_alpha * examples.mean_weight), best_loss / len(trials)


def _doubt(alpha: float, held_out_rows: int) -> float:
    """The share by which a penalty must lower the held-out loss to be believed."""
    luck = 5 * abs(math.log(alpha / _USUAL_ALPHA)) / held_out_rows
    # A short trial overfits less than the final fit will, which flatters weak penalties.
    flattery = 0.06 * max(0, math.log(2 / alpha))
    return luck + flattery
