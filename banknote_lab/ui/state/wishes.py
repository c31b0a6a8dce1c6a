"""What a visitor wants of a threshold. A wish stays with its table, and each run meets it anew."""

from dataclasses import dataclass

from banknote_lab.errors import InputError
from banknote_lab.runs.run import Run
from banknote_lab.runs.thresholds import Choice, for_cost
from banknote_lab.tables.numerals import parse_number

MIN_MISS_COST, MAX_MISS_COST = 0.001, 10_000


@dataclass(frozen=True)
class Wish:
    miss_cost: float
    """How many false alarms one miss is worth."""

    @classmethod
    def of_text(cls, text: str) -> "Wish":
        cost = parse_number(text)
        if cost is None or not MIN_MISS_COST <= cost <= MAX_MISS_COST:
            raise InputError(
                f"The cost of a miss cannot be {text[:40]}: it should be a number from "
                f"{MIN_MISS_COST} to {MAX_MISS_COST:,}."
            )
        return cls(cost)

    def choose(self, run: Run) -> Choice:
        return for_cost(run, self.miss_cost)
