"""What is learned about one feature from the training rows, and the inputs that it becomes."""

from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, model_validator

from banknote_lab.hosting.limits import MAX_CATEGORIES
from banknote_lab.models.metrics import Floats
from banknote_lab.models.phrases import amount
from banknote_lab.models.stored import Stored
from banknote_lab.tables.cells import category_key

FEWEST_ROWS = 5
"""A category, or being missing, gets an input only with this many rows to learn it from."""
MAX_RARE_NAMES = 1000
QUANTILES = (0.025, 0.25, 0.5, 0.75, 0.975)
WILD = 10
"""How many times the span of the middle 95% a value may lie beyond it before it is held there."""
LARGEST_VALUE = 1e150
"""Beyond this, squares overflow."""
LARGEST_INPUT = 1e15
"""Inputs are held within this, so that a wild value cannot overflow the network's sums."""

MISSING = "(missing)"


class NumberInput(Stored):
    """The scaled number, and then a flag for a gap if `learned_gaps`."""

    kind: Literal["number"] = "number"
    name: str
    had_gaps: bool
    learned_gaps: bool
    low: float
    high: float
    quantiles: tuple[float, float, float, float, float]
    bounds: tuple[float, float]
    """Values are held within these before they are scaled."""
    center: float
    scale: float = Field(gt=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        ladder = [-LARGEST_VALUE, self.low, *self.quantiles, self.high, LARGEST_VALUE]
        if ladder != sorted(ladder):
            raise ValueError("its range and percentiles are not in order")
        if not self.bounds[0] <= self.fill <= self.bounds[1]:
            raise ValueError("its bounds are reversed, or leave out its median")
        return self

    @classmethod
    def learn(cls, name: str, column: Floats, scaling: str) -> Self:
        gaps = np.isnan(column)
        present = np.sort(column[~gaps]) if not gaps.all() else np.zeros(1)
        present = present.clip(-LARGEST_VALUE, LARGEST_VALUE)
        low, high = present[0], present[-1]
        places = np.multiply(QUANTILES, len(present) - 1)
        quantiles = np.interp(places, np.arange(len(present)), present).clip(low, high).tolist()
        filled = np.append(present, np.full(len(column) - len(present), quantiles[2]))
        bounds = (-LARGEST_VALUE, LARGEST_VALUE)
        reach = WILD * (quantiles[-1] - quantiles[0])
        if scaling != "none" and reach > 0:
            # One code such as 999999 would otherwise set the scale, and flatten every real value.
            bounds = (quantiles[0] - reach, quantiles[-1] + reach)
            filled = filled.clip(*bounds)
        center, scale = {
            "standard": (filled.mean(), filled.std()),
            "minmax": (filled.min(), np.ptp(filled)),
            "none": (0.0, 1.0),
        }[scaling]
        return cls(
            name=name,
            had_gaps=bool(gaps.any()),
            learned_gaps=bool(gaps.sum() >= FEWEST_ROWS),
            low=low,
            high=high,
            quantiles=tuple(sorted(quantiles)),
            bounds=bounds,
            center=center,
            scale=scale if high > low and scale > 0 else 1.0,
        )

    @property
    def width(self) -> int:
        return 1 + self.learned_gaps

    @property
    def input_names(self) -> list[str]:
        return [self.name, f"{self.name}: {MISSING}"][: self.width]

    @property
    def fill(self) -> float:
        """The training median."""
        return self.quantiles[2]

    @property
    def span(self) -> tuple[float, float]:
        """The training range, without its wild values."""
        return max(self.low, self.bounds[0]), min(self.high, self.bounds[1])

    def text(self, value: float) -> str:
        return MISSING if np.isnan(value) else amount(value)

    def values(self, column: pd.Series) -> Floats:
        return column.to_numpy()

    def is_blank(self, values: Floats) -> NDArray[np.bool_]:
        return np.isnan(values)

    def encode(self, values: Floats, out: NDArray[Any]) -> None:
        """Write (inputs, rows). Scaling is done in float64, whatever `out` holds."""
        gaps = np.isnan(values)
        filled = np.where(gaps, self.fill, values)
        with np.errstate(over="ignore"):
            filled.clip(*self.bounds, out=filled)
            filled -= self.center
            filled /= self.scale
        out[0] = filled.clip(-LARGEST_INPUT, LARGEST_INPUT, out=filled)
        out[1:] = gaps


class CategoryInput(Stored):
    """One input for each of `categories`, then one for all `rare` ones, then one for a gap."""

    kind: Literal["category"] = "category"
    name: str
    had_gaps: bool
    learned_gaps: bool
    categories: tuple[str, ...] = Field(min_length=1, max_length=MAX_CATEGORIES)
    """The most common first."""
    rare: tuple[str, ...] = Field(max_length=MAX_RARE_NAMES)
    all_listed: bool
    """If not, there were too many rare categories to list, and any other value counts as one."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.categories + self.rare)) < len(self.categories + self.rare):
            raise ValueError("a category is listed twice")
        if not (self.all_listed or self.rare):
            raise ValueError("it has no input for its rare categories")
        return self

    @classmethod
    def learn(cls, name: str, column: pd.Series) -> Self:
        counts = column.value_counts(sort=False)
        # Ties go by name, so that the order of rows and the test rows' categories play no part.
        seen = sorted((-count, str(value)) for value, count in counts.items() if count)
        names = [value for _, value in seen] or [MISSING]
        common = sum(-count >= FEWEST_ROWS for count, _ in seen)
        kept = min(max(common + (len(names) == common + 1), 1), MAX_CATEGORIES)
        gaps = len(column) - int(counts.sum())
        return cls(
            name=name,
            had_gaps=gaps > 0,
            learned_gaps=gaps >= FEWEST_ROWS,
            categories=tuple(names[:kept]),
            rare=tuple(names[kept : kept + MAX_RARE_NAMES]),
            all_listed=len(names) <= kept + MAX_RARE_NAMES,
        )

    @cached_property
    def choices(self) -> tuple[str, ...]:
        """What each of its inputs stands for."""
        return (*self.categories, *["(rare)"] * bool(self.rare), *[MISSING] * self.learned_gaps)

    @property
    def width(self) -> int:
        return len(self.choices)

    @property
    def input_names(self) -> list[str]:
        return [f"{self.name}: {choice}" for choice in self.choices]

    @property
    def fill(self) -> float:
        """The most common category."""
        return 0.0

    def text(self, value: float) -> str:
        return "(unknown)" if np.isnan(value) else self.choices[int(value)]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        names = enumerate(self.categories + self.rare)
        return {category_key(name): min(number, len(self.categories)) for number, name in names}

    def values(self, column: pd.Series) -> Floats:
        """An unseen category is NaN and not a rare one, since it may be a common one misspelt."""
        unseen = np.nan if self.all_listed else len(self.categories)
        gap = self.width - 1 if self.learned_gaps else np.nan
        numbers = [self._numbers.get(category_key(name), unseen) for name in column.cat.categories]
        return np.array([*numbers, gap], float)[column.cat.codes.to_numpy()]

    def is_blank(self, values: Floats) -> NDArray[np.bool_]:
        return np.isnan(values) | (self.learned_gaps & (values == self.width - 1))

    def encode(self, values: Floats, out: NDArray[Any]) -> None:
        out[:] = 0
        out[np.nan_to_num(values, nan=self.fill).astype(np.intp), np.arange(len(values))] = 1


Input = NumberInput | CategoryInput
