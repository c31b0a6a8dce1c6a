"""How good a set of answers is."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from banknote_lab.models.encoding import Values

Truth = NDArray[np.bool_]


def _share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


@dataclass(frozen=True)
class Tally:
    """The confusion matrix. A share of no rows is NaN."""

    cleared: int
    false_alarms: int
    missed: int
    found: int

    @classmethod
    def of(cls, truth: Truth, called: Truth) -> Self:
        return cls(*np.bincount(2 * truth.astype(np.int8) + called, minlength=4).tolist())

    @property
    def correct(self) -> int:
        return self.cleared + self.found

    @property
    def total(self) -> int:
        return self.correct + self.false_alarms + self.missed

    @property
    def positives(self) -> int:
        return self.found + self.missed

    @property
    def accuracy(self) -> float:
        return _share(self.correct, self.total)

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

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy, which stays honest at 100%."""
        if not self.total:
            return math.nan, math.nan
        z = 1.959964
        middle = (self.correct + z**2 / 2) / (self.total + z**2)
        reach = z * math.sqrt(self.correct * (1 - self.accuracy) + z**2 / 4) / (self.total + z**2)
        return max(middle - reach, 0), 1 if self.correct == self.total else middle + reach


@dataclass(frozen=True)
class Ranking:
    """How good the probabilities are, whatever the threshold. It takes both classes to rank."""

    log_loss: float
    auc: float
    roc: tuple[Values, Values]
    """False-alarm rate and recall."""
    precision_recall: tuple[Values, Values]

    @classmethod
    def of(cls, truth: Truth, probability: Values) -> Self:
        from sklearn import metrics

        loss = metrics.log_loss(truth, probability, labels=[False, True])
        if truth.all() or not truth.any():
            nothing = (np.empty(0), np.empty(0))
            return cls(loss, math.nan, nothing, nothing)
        false_alarm_rate, recall, _ = metrics.roc_curve(truth, probability)
        curve = metrics.precision_recall_curve(truth, probability, drop_intermediate=True)
        area = float(metrics.auc(false_alarm_rate, recall))
        return cls(loss, area, (false_alarm_rate, recall), (curve[0], curve[1]))


def calibration(truth: Truth, probability: Values) -> tuple[Values, Values, NDArray[np.intp]]:
    """For each tenth of probability that has rows: its mean, the share truly positive, the rows."""
    tenth = np.minimum((probability * 10).astype(int), 9)
    counts = np.bincount(tenth)
    used = counts > 0
    claimed, observed = (np.bincount(tenth, each)[used] for each in (probability, truth))
    return claimed / counts[used], observed / counts[used], counts[used]


def threshold_for_cost(miss_cost: float, positive_weight: float = 1.0) -> float:
    """The threshold at which one miss is worth `miss_cost` false alarms.

    Training with the positive class weighted `positive_weight` times the other multiplies the
    odds that the model gives by that much, so the threshold's odds are multiplied too.
    """
    return positive_weight / (positive_weight + miss_cost)
