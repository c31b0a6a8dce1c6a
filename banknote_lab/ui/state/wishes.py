"""What a visitor wants of a threshold. A wish stays with its table, and each run meets it anew."""

from dataclasses import asdict, dataclass
from typing import ClassVar

from banknote_lab.errors import InputError
from banknote_lab.runs.run import Run
from banknote_lab.runs.thresholds import Choice, for_cost, for_recall
from banknote_lab.setting_text import to_text
from banknote_lab.tables.numerals import parse_number

_LIMITS = {"miss_cost": ("The cost of a miss", 0.001, 10_000), "recall": ("The recall", 1, 100)}


@dataclass(frozen=True)
class Wish:
    """One of the two is stated."""

    NAMES: ClassVar = tuple(_LIMITS)

    miss_cost: float | None = None
    """How many false alarms one miss is worth."""
    recall: float | None = None
    """The percentage of the positive class to find."""

    @classmethod
    def of_text(cls, text: str, name: str = "miss_cost") -> "Wish":
        what, least, most = _LIMITS[name]
        number = parse_number(text.strip().removesuffix("%") if name == "recall" else text)
        if number is None or not least <= number <= most:
            raise InputError(
                f"{what} cannot be {text[:40]}: it should be a number from {least} to {most:,}."
            )
        return cls(**{name: number})

    def to_query(self) -> dict[str, str]:
        return {name: to_text(value) for name, value in asdict(self).items() if value is not None}

    def choose(self, run: Run) -> Choice | None:
        """None while a recall waits for the run's held-out rows."""
        if self.miss_cost is not None:
            return for_cost(run, self.miss_cost)
        if self.recall is not None and run.held_out:
            return for_recall(run.held_out, self.recall / 100)
        return None
