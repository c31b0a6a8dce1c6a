"""How good a set of answers is. A share of no rows is NaN."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from banknote_lab.models import phrases

Codes = NDArray[np.integer[Any]]
"""A class for each row, as its place among the classes."""
Floats = NDArray[np.float64]
Chances = NDArray[np.float64]
"""Rows × classes: the probability of each."""
Matrix = tuple[tuple[int, ...], ...]

SMALLEST_CHANCE = float(np.finfo(np.float64).eps)
"""A log loss counts no probability as lower, so that one row cannot make it infinite."""


def _share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


@dataclass(frozen=True)
class Tally:
    """The confusion matrix. Precision, recall and F1 are means over the classes that have rows."""

    matrix: Matrix
    """`matrix[true][called]` counts rows."""
    independent: float | None = field(default=None, repr=False)
    """How many independent tests the rows are worth, if they come in groups."""

    @cached_property
    def _counts(self) -> NDArray[np.int64]:
        return np.array(self.matrix)

    @property
    def correct(self) -> int:
        return int(self._counts.trace())

    @property
    def total(self) -> int:
        return int(self._counts.sum())

    @property
    def right_of(self) -> str:
        return f"{self.correct:,} of {self.total:,}"

    @property
    def accuracy(self) -> float:
        return _share(self.correct, self.total)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy, which stays honest at 100%."""
        if not self.total:
            return math.nan, math.nan
        z, tests, share = 1.959964, self.independent or self.total, self.accuracy
        middle = (tests * share + z**2 / 2) / (tests + z**2)
        reach = z * math.sqrt(tests * share * (1 - share) + z**2 / 4) / (tests + z**2)
        return max(middle - reach, 0), 1 if share == 1 else middle + reach

    @property
    def interval_text(self) -> str:
        return "95% interval {} to {}".format(*map(phrases.percent, self.interval))

    def against_the_rest(self, place: int) -> "TwoClassTally":
        found = self.matrix[place][place]
        missed = sum(self.matrix[place]) - found
        false_alarms = int(self._counts[:, place].sum()) - found
        cleared = self.total - found - missed - false_alarms
        return TwoClassTally(((cleared, false_alarms), (missed, found)))

    @property
    def classes_present(self) -> list[int]:
        return np.flatnonzero(self._counts.sum(axis=1)).tolist()

    def _mean(self, score: str) -> float:
        scores = [getattr(self.against_the_rest(place), score) for place in self.classes_present]
        return _share(float(np.nansum(scores)), len(scores))  # A class never called scores 0.

    @property
    def balanced_accuracy(self) -> float:
        return self._mean("recall")

    @property
    def precision(self) -> float:
        return self._mean("precision")

    @property
    def recall(self) -> float:
        return self._mean("recall")

    @property
    def f1(self) -> float:
        return self._mean("f1")

    def as_data(self) -> dict[str, Any]:
        return {"correct": self.correct, "total": self.total, "confusion": self.matrix}


class TwoClassTally(Tally):
    """Precision, recall and F1 are those of the positive class."""

    @property
    def cleared(self) -> int:
        return self.matrix[0][0]

    @property
    def false_alarms(self) -> int:
        return self.matrix[0][1]

    @property
    def missed(self) -> int:
        return self.matrix[1][0]

    @property
    def found(self) -> int:
        return self.matrix[1][1]

    @property
    def positives(self) -> int:
        return self.found + self.missed

    @property
    def precision(self) -> float:
        return _share(self.found, self.found + self.false_alarms)

    @property
    def recall(self) -> float:
        return _share(self.found, self.positives)

    @property
    def false_alarm_rate(self) -> float:
        return _share(self.false_alarms, self.total - self.positives)

    @property
    def f1(self) -> float:
        return _share(2 * self.found, 2 * self.found + self.false_alarms + self.missed)

    def as_data(self) -> dict[str, Any]:
        names = ("found", "missed", "false_alarms", "cleared")
        return super().as_data() | {name: getattr(self, name) for name in names}


@dataclass(frozen=True, eq=False)
class Curve:
    """One class against the rest, at every threshold. Entry 0 calls no row, and the last all."""

    cutoffs: Floats
    """The lowest probability among the rows called."""
    found: NDArray[np.int64]
    called: NDArray[np.int64]

    @classmethod
    def of(cls, is_member: NDArray[np.bool_], probability: Floats) -> Self:
        order = np.argsort(-probability)
        ranked = probability[order]
        ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))  # Ties go together.
        found = np.cumsum(is_member[order])[ends]
        return cls(np.append(1.0, ranked[ends]), np.append(0, found), np.append(0, ends + 1))

    @property
    def recall(self) -> Floats:
        return self.found / self.found[-1]

    @property
    def precision(self) -> Floats:
        return np.append(1.0, self.found[1:] / self.called[1:])

    @property
    def false_alarm_rate(self) -> Floats:
        false_alarms = self.called - self.found
        return false_alarms / false_alarms[-1]

    @property
    def share_called(self) -> Floats:
        return self.called / self.called[-1]

    @property
    def f1(self) -> Floats:
        return 2 * self.found / (self.called + self.found[-1])

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_alarm_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])

    def recall_in_top(self, share: float) -> float:
        """The part of the class that this share of the rows holds, the likeliest first."""
        return float(np.interp(share, self.share_called, self.recall))


def log_loss(codes: Codes, chances: Chances) -> float:
    given = chances[np.arange(len(codes)), codes]
    return abs(float(np.log(np.maximum(given, SMALLEST_CHANCE)).mean()))


@dataclass(frozen=True, eq=False)
class Ranking:
    """How good the probabilities are, whatever the threshold."""

    log_loss: float
    curves: dict[int, Curve]
    """By class. One that has no rows, or all of them, cannot be ranked."""

    @cached_property
    def auc(self) -> float:
        return _share(sum(curve.auc for curve in self.curves.values()), len(self.curves))

    @cached_property
    def average_precision(self) -> float:
        curves = self.curves.values()
        return _share(sum(curve.average_precision for curve in curves), len(curves))


def calibration(
    came_true: NDArray[np.bool_], probability: Floats
) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """For each tenth of probability that has rows: its mean, the share that came true, the rows."""
    tenth = np.minimum((probability * 10).astype(int), 9)
    counts = np.bincount(tenth)
    used = counts > 0
    claimed, observed = (np.bincount(tenth, each)[used] for each in (probability, came_true))
    return claimed / counts[used], observed / counts[used], counts[used]
