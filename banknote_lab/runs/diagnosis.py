"""What went wrong with a run, and what to change."""

from dataclasses import dataclass

import numpy as np

from banknote_lab.models.model import Model
from banknote_lab.runs import phrases
from banknote_lab.runs.metrics import Tally
from banknote_lab.runs.run import Run

LOW_RECALL = 0.8


@dataclass(frozen=True)
class Finding:
    name: str
    advice: str


def diagnose(run: Run) -> list[Finding]:
    if run.diverged:
        return [_diverged(run)]
    overfitted = _overfitted(run)
    found = (_learned_nothing(run), overfitted, None if overfitted else _still_improving(run))
    return [finding for finding in found if finding]


def _diverged(run: Run) -> Finding:
    start, end = run.train_costs[0], run.train_costs[-1]
    fate = f"rose from {start:.3g} to {end:.3g}" if np.isfinite(end) else "stopped being a number"
    remedies = []
    if run.resolved.solver != "lbfgs":
        remedies.append(f"a learning rate of {run.resolved.learning_rate / 10:g} or less")
    if run.resolved.scaling == "none":
        remedies.append("standard scaling")
    advice = " or ".join(remedies) or "the recommended preset"
    return Finding("Diverged", f"The cost {fate}. Try {advice}.")


def _learned_nothing(run: Run) -> Finding | None:
    share, settings = run.positive_share, run.resolved
    informed = run.train_costs[run.kept_epoch] < 0.95 * run.baseline_cost
    if settings.class_weight == "balanced":
        informed |= run.train.recall - run.train.false_alarm_rate > 0.1
    if informed or run.train.accuracy > max(share, 1 - share) + 0.05:
        return None
    if settings.init == "zeros" and settings.layers:
        remedy = "Hidden units that start at zero stay alike: use scaled starting weights."
    elif not settings.layers:
        remedy = "No straight boundary helps here: add a hidden layer, or train for longer."
    elif settings.scaling == "none":
        remedy = "Scale the features, and train for longer."
    elif settings.solver == "sgd":
        remedy = "Try another learning rate, more epochs or another solver."
    else:
        remedy = "Try a smaller penalty or a larger network. The features may also hold no signal."
    return Finding(
        "Learned nothing",
        f"It does little or no better than always answering {run.majority_class}. {remedy}",
    )


def _overfitted(run: Run) -> Finding | None:
    costs = run.test_costs[: run.kept_epoch + 1]
    turned_up = costs[-1] > 1.2 * costs.min() + 0.03
    wide_gap = run.train.accuracy > max(run.test.accuracy + 0.1, run.test.interval[1])
    if not (turned_up or wide_gap) or run.train_costs[run.kept_epoch] >= costs[-1]:
        return None
    evidence = (
        f"The test cost was lowest at epoch {costs.argmin():,}, then rose"
        if turned_up
        else f"It gets {phrases.percent(run.train.accuracy)} of the training rows right, "
        f"but {phrases.percent(run.test.accuracy)} of the test rows"
    )
    return Finding(
        "Overfitted", f"{evidence}. Raise the penalty, use fewer units, or turn on early stopping."
    )


def _still_improving(run: Run) -> Finding | None:
    if run.stop_reason not in ("max_iter", "stopped"):
        return None
    back = max(run.epochs // 10, 1)
    earlier, last = run.train_costs[-1 - back], run.train_costs[-1]
    if (
        earlier - last < max(0.01 * earlier, 0.002)
        or run.test_costs[-1] >= run.test_costs[-1 - back]
    ):
        return None
    lately = f"{back:,} epochs" if back > 1 else "epoch"
    faster = "" if run.resolved.solver == "lbfgs" else ", or raise the learning rate"
    return Finding(
        "Still improving",
        f"The cost fell {1 - last / earlier:.0%} in the last {lately}. "
        f"Train for more epochs{faster}.",
    )


def low_recall(model: Model, tally: Tally) -> Finding | None:
    """Accuracy hides this when the positive class is rare."""
    if not tally.recall < LOW_RECALL:
        return None
    return Finding(
        "Low recall",
        f"It misses {tally.missed:,} of {tally.positives:,} {phrases.positives(model)}, though "
        f"its accuracy is {phrases.percent(tally.accuracy)}. Lower the threshold to find more of "
        "them, at the price of more false alarms.",
    )
