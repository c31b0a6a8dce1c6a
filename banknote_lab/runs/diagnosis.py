"""The one thing most wrong with a run, and what to change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from banknote_lab.hosting.limits import MAX_EPOCHS
from banknote_lab.models.phrases import amount, percent
from banknote_lab.runs.run import Run
from banknote_lab.tables.phrases import count

SAFE_RATES = {"adam": 0.01, "sgd": 0.1, "muon": 0.01}
"""Rates at which scaled features train steadily."""
_MORE_EVIDENCE = "Use fewer features, or gather more rows."


@dataclass(frozen=True)
class Diagnosis:
    name: str
    advice: str
    remedy: Mapping[str, Any] = field(default_factory=dict)
    """The advice as changes to the run's settings, where it can be put so."""


def diagnose(run: Run) -> Diagnosis | None:
    for find in (_diverged, _overfitted, _still_improving, _learned_nothing):
        if found := find(run):
            return found
    return None


def low_recall(run: Run) -> Diagnosis | None:
    """A matter of the threshold or the class weights, so only for a run with no other fault."""
    warning = "" if diagnose(run) else run.task.neglect(run.test)
    return Diagnosis("Low recall", warning) if warning else None


def _diverged(run: Run) -> Diagnosis | None:
    if not run.diverged:
        return None
    settings, costs = run.resolved, run.train_costs
    fate = "stopped being a number"
    if np.isfinite(costs).all():
        peak = f"as much as {amount(costs.max(), 3)}" if costs.max() <= 1e9 else "over a billion"
        fate = f"rose from {amount(costs[0], 3)} to {peak}"
    remedy: dict[str, Any] = {}
    steps = []
    if settings.solver in SAFE_RATES:
        # A step that overshoots the penalty's own minimum diverges on any table.
        stable = len(run.split.train) / (2 * float(settings.penalty) + 1)
        rate = min(settings.learning_rate / 10, SAFE_RATES[settings.solver], stable)
        remedy["learning_rate"] = float(f"{rate:.1g}")
        steps.append(f"a learning rate of {remedy['learning_rate']:g}")
    if settings.scaling == "none":
        remedy["scaling"] = "standard"
        steps.append("standard scaling")
    advice = " with ".join(steps) or "the recommended preset"
    return Diagnosis("Diverged", f"The cost {fate}. Try {advice}.", remedy)


def _overfitted(run: Run) -> Diagnosis | None:
    """A gap alone is no proof: a network that fits little can be unlucky in its test rows."""
    costs, training_cost = run.test_costs[: run.kept_epoch + 1], run.train_costs[run.kept_epoch]
    turned_up = costs[-1] > 1.2 * costs.min() + 0.03
    memorised = training_cost < run.baseline_cost / 2 and run.train.accuracy > max(
        run.test.accuracy + 0.1, run.test.interval[1]
    )
    # Muon's networks stop where held-out rows do best, however well they know their own by then.
    memorised &= run.resolved.solver != "muon"
    if not (turned_up or memorised) or training_cost >= costs[-1]:
        return None
    evidence = (
        f"The test cost was lowest at epoch {costs.argmin():,}, then rose"
        if turned_up
        else f"It gets {percent(run.train.accuracy)} of the training rows right, "
        f"but {percent(run.test.accuracy)} of the test rows"
    )
    if run.resolved.solver == "muon":
        return Diagnosis("Overfitted", f"{evidence}. {_MORE_EVIDENCE}")
    if run.settings.penalty != "auto":
        return Diagnosis("Overfitted", f"{evidence}. Set the penalty to auto.", {"penalty": "auto"})
    if not run.resolved.early_stopping:
        remedy = {"early_stopping": True}
        return Diagnosis("Overfitted", f"{evidence}. Turn on early stopping.", remedy)
    return Diagnosis("Overfitted", f"{evidence}. {_MORE_EVIDENCE}")


def _still_improving(run: Run) -> Diagnosis | None:
    if run.stop_reason not in ("max_iter", "stopped"):
        return None
    if run.resolved.solver == "muon" and run.kept_epoch < run.epochs:
        return None
    back = max(run.epochs // 10, 1)
    earlier, last = run.train_costs[-1 - back], run.train_costs[-1]
    if (
        earlier - last < max(0.01 * earlier, 0.002)
        or run.test_costs[-1] >= run.test_costs[-1 - back]
    ):
        return None
    lately = f"{back:,} epochs" if back > 1 else "epoch"
    epochs = min(3 * run.epochs, MAX_EPOCHS)
    advice, remedy = f"Train for more epochs, such as {epochs:,}.", {"epochs": epochs}
    if epochs == run.epochs:
        advice, remedy = "No more epochs are allowed, so raise the learning rate.", {}
    evidence = f"The cost fell {1 - last / earlier:.0%} in the last {lately}."
    return Diagnosis("Still improving", f"{evidence} {advice}", remedy)


def _learned_nothing(run: Run) -> Diagnosis | None:
    informed = run.train_costs[run.kept_epoch] < 0.95 * run.baseline_cost
    guessing = 1 / len(run.task.classes)
    if (
        informed
        or run.train.accuracy > run.class_shares.max() + 0.05
        or run.train.balanced_accuracy > guessing + 0.1
    ):
        return None
    advice, remedy = _next_thing_to_try(run)
    evidence = f"It does little or no better than always answering {run.majority_class}."
    return Diagnosis("Learned nothing", f"{evidence} {advice}", remedy)


def _next_thing_to_try(run: Run) -> tuple[str, dict[str, Any]]:
    """The first setting that can keep a network from learning, and its usual value."""
    settings = run.resolved
    suspects: list[tuple[bool, str, dict[str, Any]]] = [
        (
            settings.init == "zeros" and bool(settings.layers),
            "Hidden units that start at zero stay alike: use scaled starting weights.",
            {"init": "scaled"},
        ),
        (
            not settings.layers,
            "No straight boundary helps here: add a hidden layer.",
            {"layers": (64,), "init": "scaled"},
        ),
        (
            settings.activation == "identity",
            "Without a bend, any number of layers draws a straight boundary: use ReLU.",
            {"activation": "relu"},
        ),
        (
            run.stop_reason == "stopped",
            f"It was stopped after {count(run.epochs, 'epoch')}: let it train for longer.",
            {"epochs": "auto"},
        ),
        (settings.scaling == "none", "Scale the features.", {"scaling": "standard"}),
        (
            run.settings.penalty not in ("auto", 0),
            "The penalty may be too strong: set it to auto.",
            {"penalty": "auto"},
        ),
        (
            run.settings.solver in SAFE_RATES,
            "Its steps may be too small or too large: try L-BFGS, which finds their size itself.",
            {"solver": "lbfgs"},
        ),
    ]
    for applies, advice, remedy in suspects:
        if applies:
            return advice, remedy
    return "The features may hold no signal.", {}
