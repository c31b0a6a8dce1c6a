"""Choosing a threshold. None is ever fitted to the test rows."""

from dataclasses import dataclass

import numpy as np

from banknote_lab.errors import InputError
from banknote_lab.models.metrics import Curve
from banknote_lab.progress import Progress
from banknote_lab.runs.folds import each_fold
from banknote_lab.runs.run import Run

FEWEST_HELD_OUT = 20
"""Unless training itself held out this many rows of each class, folds are trained to get more."""
ENOUGH_POSITIVES = 300
"""More folds are tried until this many held-out rows are of the positive class."""
NEARLY_BEST = 0.95
GUESSING_AUC = 0.55
CHANCE_ERRORS = 3
"""With few positive rows, a guesser's AUC can stray this many standard errors above a half."""
LOWEST = 1e-6


@dataclass(frozen=True)
class Choice:
    threshold: float
    reason: str
    """Ends the sentence `The threshold is 0.12, ...`."""


def held_out_curve(run: Run, progress: Progress) -> Curve | None:
    """How the run's settings rank held-out training rows, if enough can be held out."""
    if run.held_out:
        return run.held_out
    dataset, settings = run.dataset, run.resolved
    places = np.arange(len(run.split.train))
    positive, probability = np.empty(0, bool), np.empty(0)
    for fold in each_fold(dataset, run.split, places, settings):
        progress.advance(positive.sum() / ENOUGH_POSITIVES, "Choosing the threshold")
        if (chances := fold.held_chances(settings, progress)) is None:
            return None
        positive = np.append(positive, fold.held_codes == 1)
        probability = np.append(probability, chances[:, 1])
        if positive.sum() >= ENOUGH_POSITIVES:
            break
    return Curve.of(positive, probability) if 0 < positive.sum() < len(positive) else None


def _calling(curve: Curve, entry: int) -> float:
    """A threshold at which the curve's rows are called as far as this entry."""
    last_called, first_passed = np.append(curve.cutoffs, 0)[entry : entry + 2]
    return _tidy((last_called + first_passed) / 2)


def _tidy(threshold: float) -> float:
    return float(f"{np.clip(threshold, LOWEST, 0.999):.3g}")


def for_rare_class(curve: Curve) -> Choice | None:
    """Of the thresholds with nearly the best F1, the one that finds the most."""
    nearly_best = np.flatnonzero(curve.f1 >= NEARLY_BEST * curve.f1.max())
    threshold = _calling(curve, nearly_best[-1])
    by_chance = 0.5 + CHANCE_ERRORS / np.sqrt(12 * curve.found[-1])
    if curve.auc < max(GUESSING_AUC, by_chance) or threshold >= 0.5:
        return None
    reason = "which balanced finds against false alarms on held-out training rows"
    return Choice(threshold, f"{reason}, since the positive class is rare")


def check_goal(recall: float | None = None, miss_cost: float | None = None) -> None:
    if recall is not None and not 0 < recall <= 1:
        raise InputError(f"A recall must be above 0 and at most 1, which {recall:g} is not.")
    if miss_cost is not None and not 0 < miss_cost < np.inf:
        raise InputError(f"The cost of a miss must be a number above 0, not {miss_cost:g}.")


def for_recall(curve: Curve | None, recall: float) -> Choice:
    check_goal(recall=recall)
    if curve is None:
        raise InputError("Too few training rows can be held out to aim at a recall.")
    threshold = _calling(curve, int(np.argmax(curve.recall >= recall)))
    found = f"found {100 * recall:.3g}% on held-out training rows"
    if threshold < curve.cutoffs.min():
        return Choice(threshold, f"since only an alarm on every row {found}")
    return Choice(threshold, f"which {found}")


def for_cost(run: Run, miss_cost: float) -> Choice:
    """The threshold at which one miss is worth `miss_cost` false alarms.

    Balanced class weights multiply the odds that the model gives, and so the threshold's too.
    """
    check_goal(miss_cost=miss_cost)
    negatives, positives = run.class_shares[:2]
    weight = negatives / positives if run.resolved.class_weight == "balanced" else 1
    alarms = f"{miss_cost:g} false alarm{'' if miss_cost == 1 else 's'}"
    return Choice(_tidy(weight / (weight + miss_cost)), f"since a miss costs {alarms}")
