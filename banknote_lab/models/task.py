"""What is predicted. A task turns probabilities into answers, scores them, and words the result.

All that differs between two classes and many is here, so nothing else counts the classes.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from banknote_lab.errors import InputError
from banknote_lab.models.metrics import (
    Chances,
    Codes,
    Curve,
    Floats,
    Matrix,
    Ranking,
    Tally,
    TwoClassTally,
    log_loss,
)
from banknote_lab.models.phrases import decimal, percent
from banknote_lab.tables.phrases import count
from banknote_lab.tables.schema import Schema

RARE_SHARE = 0.2
LOW_RECALL, HIDDEN_GAP = 0.8, 0.1
"""A recall is pointed out if it is this low, and lies this far below the accuracy."""
CONTENDERS = 4


class Score(NamedTuple):
    name: str
    value: str
    meaning: str
    detail: str = ""


@dataclass(frozen=True)
class Task(ABC):
    classes: tuple[str, ...]
    worded: tuple[str, ...]
    """The classes as they can stand alone in a sentence: `Forged`, but `Churn = No`."""
    noun: str
    """What one row is called."""
    threshold: float | None = None
    """The probability above which the positive class is answered, if there is such a class."""

    averages_classes: ClassVar[bool] = False
    """Whether the scores are means over the classes, which hide how each one fares."""

    @staticmethod
    def of(classes: Sequence[str], schema: Schema) -> "Task":
        kind = TwoClasses if len(classes) == 2 else ManyClasses
        return kind(
            tuple(classes),
            tuple(map(schema.label.in_words, classes)),
            "note" if schema.banknotes else "row",
        )

    @property
    @abstractmethod
    def sought(self) -> range:
        """The classes with an output unit, and so with a curve of their own."""

    @property
    @abstractmethod
    def goal(self) -> str:
        """Such as `Forged against Genuine`."""

    @property
    @abstractmethod
    def quoted_name(self) -> str:
        """What `quoted_class` is, for a heading: `Forged`, or `the answer`."""

    @abstractmethod
    def with_threshold(self, threshold: float) -> Self: ...

    @abstractmethod
    def decide(self, chances: Chances) -> Codes:
        """Each row's answer."""

    @abstractmethod
    def margin(self, chances: Chances) -> Floats:
        """How far each row is from another answer: 0 on the border, and 1 when it is certain."""

    @abstractmethod
    def quoted_class(self, chances: Chances) -> Codes:
        """The class whose probability is given, and explained, beside each row's answer."""

    @abstractmethod
    def tally_of(self, matrix: Matrix, independent: float | None = None) -> Tally: ...

    @abstractmethod
    def scores(self, tally: Tally, ranking: Ranking) -> list[Score]:
        """What there is to say beyond the accuracy."""

    @abstractmethod
    def outcome(self, tally: Tally) -> str:
        """One sentence on what went right and wrong."""

    @abstractmethod
    def neglect(self, tally: Tally) -> str:
        """A warning, if the accuracy hides that a class is often missed."""

    def seeks_rare_class(self, shares: Floats) -> bool:
        """Whether, given each class's share of the rows, finding counts for more than accuracy."""
        return False

    def rival(self, place: int) -> int | None:
        """The class that gains all that this one loses, if there is just one."""
        return None

    def contenders(self, chances: Floats) -> list[int]:
        """One row's likeliest classes, where the answer's probability does not tell them."""
        return []

    def cell_name(self, true: int, called: int) -> str:
        """What such rows of the confusion matrix are known as, if anything."""
        return ""

    def class_columns(self, chances: Chances) -> dict[str, Floats]:
        """The probabilities that a classified file needs beside the quoted class's."""
        return {}

    def quoted_chance(self, chances: Chances) -> Floats:
        return chances[np.arange(len(chances)), self.quoted_class(chances)]

    def rows_of(self, place: int) -> str:
        """Such as `forged notes`."""
        name = self.worded[place]
        return f"rows of {name}" if self.noun == "row" else f"{name.lower()} {self.noun}s"

    def shares(self, codes: Codes) -> Floats:
        return np.bincount(codes, minlength=len(self.classes)) / len(codes)

    def tally(self, codes: Codes, called: Codes, independent: float | None = None) -> Tally:
        size = len(self.classes)
        counts = np.bincount(codes.astype(np.intp) * size + called, minlength=size**2)
        return self.tally_of(tuple(map(tuple, counts.reshape(size, size).tolist())), independent)

    def rank(self, codes: Codes, chances: Chances) -> Ranking:
        shares = self.shares(codes)
        curves = {
            place: Curve.of(codes == place, chances[:, place])
            for place in self.sought
            if 0 < shares[place] < 1
        }
        return Ranking(log_loss(codes, chances), curves)

    def _log_loss(self, ranking: Ranking) -> Score:
        even = math.log(len(self.classes))
        meaning = f"How far off the probabilities are: 0 is perfect, and even odds give {even:.3f}."
        return Score("Log loss", decimal(ranking.log_loss), meaning)


@dataclass(frozen=True)
class TwoClasses(Task):
    """The negative class, then the positive one."""

    threshold: float = 0.5

    @property
    def sought(self) -> range:
        return range(1, 2)

    @property
    def goal(self) -> str:
        return f"{self.worded[1]} against {self.worded[0]}"

    @property
    def quoted_name(self) -> str:
        return self.worded[1]

    def with_threshold(self, threshold: float) -> Self:
        if not 0 < threshold < 1:
            raise InputError(f"The threshold must lie between 0 and 1, which {threshold} does not.")
        return replace(self, threshold=threshold)

    def decide(self, chances: Chances) -> Codes:
        return (chances[..., 1] > self.threshold).astype(np.int8)

    def margin(self, chances: Chances) -> Floats:
        return np.interp(chances[..., 1], [0, self.threshold, 1], [1, 0, 1])

    def rival(self, place: int) -> int:
        return 1 - place

    def cell_name(self, true: int, called: int) -> str:
        return (("right", "false alarms"), ("missed", "found"))[true][called]

    def quoted_class(self, chances: Chances) -> Codes:
        return np.ones(len(chances), np.int8)

    def tally_of(self, matrix: Matrix, independent: float | None = None) -> Tally:
        return TwoClassTally(matrix, independent)

    def seeks_rare_class(self, shares: Floats) -> bool:
        return bool(shares[1] < RARE_SHARE)

    def scores(self, tally: Tally, ranking: Ranking) -> list[Score]:
        negative, positive = self.worded
        return [
            Score(
                "Precision",
                percent(tally.precision),
                f"When it says {positive}, how often that is right.",
            ),
            Score(
                "Recall",
                percent(tally.recall),
                f"Of all that really is {positive}, the share that it finds.",
            ),
            Score("F1", decimal(tally.f1), "Precision and recall in one number: 1 is perfect."),
            Score(
                "AUC",
                decimal(ranking.auc),
                f"How often {positive} scores above {negative}, at any threshold: 0.5 is guessing.",
            ),
            self._log_loss(ranking),
        ]

    def outcome(self, tally: Tally) -> str:
        search = tally.against_the_rest(1)
        return (
            f"Found {search.found:,} of {search.positives:,} {self.rows_of(1)}, "
            f"with {count(search.false_alarms, 'false alarm')}."
        )

    def neglect(self, tally: Tally) -> str:
        search = tally.against_the_rest(1)
        if not search.recall < min(LOW_RECALL, tally.accuracy - HIDDEN_GAP):
            return ""
        return (
            f"It misses {search.missed:,} of {search.positives:,} {self.rows_of(1)}, though its "
            f"accuracy is {percent(tally.accuracy)}. Lower the threshold to find more of them, at "
            "the price of more false alarms."
        )


@dataclass(frozen=True)
class ManyClasses(Task):
    """The likeliest class is the answer."""

    averages_classes = True

    @property
    def sought(self) -> range:
        return range(len(self.classes))

    @property
    def goal(self) -> str:
        return f"{len(self.classes)} classes"

    @property
    def quoted_name(self) -> str:
        return "the answer"

    def with_threshold(self, threshold: float) -> Self:
        raise InputError(
            f"A threshold needs two classes. This model has {self.goal}, and answers the likeliest."
        )

    def decide(self, chances: Chances) -> Codes:
        return chances.argmax(axis=-1)

    def margin(self, chances: Chances) -> Floats:
        ranked = np.sort(chances, axis=-1)
        return ranked[..., -1] - ranked[..., -2]

    def quoted_class(self, chances: Chances) -> Codes:
        return self.decide(chances)

    def tally_of(self, matrix: Matrix, independent: float | None = None) -> Tally:
        return Tally(matrix, independent)

    def contenders(self, chances: Floats) -> list[int]:
        return np.argsort(-chances, kind="stable")[:CONTENDERS].tolist()

    def class_columns(self, chances: Chances) -> dict[str, Floats]:
        return {f"probability: {name}": chances[:, at] for at, name in enumerate(self.classes)}

    def scores(self, tally: Tally, ranking: Ranking) -> list[Score]:
        return [
            Score(
                "Balanced accuracy",
                percent(tally.balanced_accuracy),
                "The share of each class that it gets right, averaged over the classes.",
            ),
            Score(
                "F1",
                decimal(tally.f1),
                "Precision and recall in one number, averaged over the classes: 1 is perfect.",
            ),
            Score(
                "AUC",
                decimal(ranking.auc),
                "How often a class scores above the rest, on average: 0.5 is guessing.",
            ),
            self._log_loss(ranking),
        ]

    def outcome(self, tally: Tally) -> str:
        mistakes = np.array(tally.matrix)
        np.fill_diagonal(mistakes, 0)
        if not mistakes.any():
            return f"No {self.noun} was taken for another class."
        true, called = divmod(int(mistakes.argmax()), len(mistakes))
        return (
            f"The commonest mistake: {count(int(mistakes.max()), self.noun)} of "
            f"{self.worded[true]} taken for {self.worded[called]}."
        )

    def neglect(self, tally: Tally) -> str:
        searches = [tally.against_the_rest(place) for place in self.sought]
        place = int(np.nanargmin([search.recall for search in searches]))
        worst = searches[place]
        if not worst.recall < tally.accuracy / 2:
            return ""
        return (
            f"It misses {worst.missed:,} of {worst.positives:,} {self.rows_of(place)}, though its "
            f"accuracy is {percent(tally.accuracy)}. Balanced class weights make a small class "
            "count for more."
        )
