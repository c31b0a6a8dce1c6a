"""What a model remembers of its training file, so that it can read another like it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from banknote_lab.hosting.limits import MAX_CLASSES
from banknote_lab.tables.cells import category_key, say_nothing_alone


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Column(_Frozen):
    name: str
    """The name shown to people."""
    header: str
    """The name it had in the file. A copy of the banknotes may call variance `V1`."""
    position: int = Field(ge=0)


class Notation(_Frozen):
    """How a column wrote its numbers. It settles what a new file leaves ambiguous."""

    decimal: Literal[".", ",", ""] = ""
    thousands: Literal[".", ",", ""] = ""
    """Each mark, if the column had it."""
    units: tuple[str, ...] = ("",)
    """Such as `%`, `$` or `kg`. A number without one has the empty unit."""
    largest: float = Field(default=0, ge=0, allow_inf_nan=False)
    """The size of the largest number, which tells 80 from 80%."""


class Feature(Column):
    kind: Literal["number", "category"]
    na_is_category: bool = False
    """Whether `NA` is a value here, as among regions, and not a gap."""
    blank_is_category: bool = False
    """Whether a blank cell is a value here, as in a column of ticks, and not a gap."""
    values: tuple[str, ...] = ()
    """The commonest categories. Of numbers, 0 and 1 if the column held no others."""
    notation: Notation | None = None
    """Of numbers. A version 1 model has none, and goes by each new file alone."""


class Label(Column):
    values: tuple[tuple[str, ...], ...] = Field(min_length=2, max_length=MAX_CLASSES)
    """How the file spelt each class. Of two, the negative one (or all the rest) comes first."""
    genuine_is_positive: bool = False
    """For banknotes: whether Genuine was picked as the positive class, in place of Forged."""

    def in_words(self, class_name: str) -> str:
        """A class's name as it can stand alone in a sentence: `Forged`, but `Churn = No`."""
        values = [spellings[0] for spellings in self.values if spellings]
        if not say_nothing_alone([category_key(value) for value in values]):
            return class_name
        if class_name in values:
            return f"{self.name} = {class_name}"
        is_rest = class_name == f"not {values[-1]}"
        return f"{self.name} ≠ {values[-1]}" if is_rest else class_name


class Schema(_Frozen):
    features: tuple[Feature, ...] = Field(min_length=1)
    label: Label
    width: int = Field(ge=2)
    """The file's columns, those left out included."""
    banknotes: bool = False
