"""A model's test scores, which travel with it so that whoever loads it sees how good it is."""

from typing import Annotated

from pydantic import Field

from banknote_lab.models.phrases import decimal, percent
from banknote_lab.models.stored import Stored
from banknote_lab.models.task import Task

Count = Annotated[int, Field(ge=0, le=2**40)]


class Scorecard(Stored):
    confusion: tuple[tuple[Count, ...], ...]
    """A row for each true class, a column for each class called."""
    threshold: float | None = Field(gt=0, lt=1)
    """The one at which the rows were counted, which the model may since have left."""
    independent: float | None = Field(gt=0, le=2**40)
    baseline: float = Field(ge=0, le=1)
    """The accuracy of always answering the commonest training class."""
    auc: float | None = Field(ge=0, le=1)
    log_loss: float = Field(ge=0)
    split: str = Field(max_length=1000)

    def sentences(self, task: Task) -> list[str]:
        tally = task.tally_of(self.confusion, self.independent)
        at = ""
        if self.threshold is not None and not self.threshold == task.threshold == 0.5:
            at = f", at a threshold of {self.threshold:.3g},"
        auc = "" if self.auc is None else f"AUC {decimal(self.auc)}, "
        return [
            f"When it was tested{at} it got {tally.right_of} right: {percent(tally.accuracy)} "
            f"({tally.interval_text}), against a baseline of {percent(self.baseline)}.",
            task.outcome(tally),
            f"It scored {auc}log loss {decimal(self.log_loss)}.",
            self.split,
        ]
