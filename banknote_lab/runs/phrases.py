"""Results in words, as plain text."""

import math

from banknote_lab.models.model import Model
from banknote_lab.runs.metrics import Tally
from banknote_lab.runs.run import Run
from banknote_lab.settings import spoken
from banknote_lab.tables.phrases import count


def percent(share: float) -> str:
    """One decimal, and 100% or 0% only when it is exactly so."""
    if math.isnan(share):
        return "–"
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def chance(probability: float) -> str:
    """A probability, which is never certain."""
    if probability > 0.9999:
        return "over 99.99%"
    return "under 0.01%" if probability < 0.0001 else f"{probability:.2%}"


def decimal(number: float) -> str:
    if math.isnan(number):
        return "–"
    return f"{number:.1e}" if 0 < number < 0.0005 else f"{number:.3f}"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def right_of(tally: Tally) -> str:
    return f"{tally.correct:,} of {tally.total:,}"


def positives(model: Model) -> str:
    if model.schema.banknotes:
        return f"{model.classes[1].lower()} notes"
    return f"rows of {model.classes[1]}"


def findings(model: Model, tally: Tally) -> str:
    return (
        f"Found {tally.found:,} of {tally.positives:,} {positives(model)}, "
        f"with {count(tally.false_alarms, 'false alarm')}."
    )


def course(run: Run) -> str:
    kept = f", keeping epoch {run.kept_epoch:,}" if run.kept_epoch < run.epochs else ""
    return (
        f"{run.train_costs[0]:.6f} to {run.train_costs[run.kept_epoch]:.6f} "
        f"in {count(run.epochs, 'epoch')}{kept}"
    )


def architecture(model: Model) -> str:
    sizes = "-".join(map(str, model.network.sizes))
    kind = spoken(model.settings.activation) if model.settings.layers else "logistic regression"
    return f"{sizes} {kind}, {spoken(model.settings.solver)}"
