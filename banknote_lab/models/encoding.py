"""The one way from a table's values to the network's inputs, learned from training rows."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from banknote_lab.hosting.limits import MAX_CATEGORIES, MAX_INPUTS
from banknote_lab.tables.matching.features import category_key

RARE_BELOW_ROWS = 5
MAX_RARE_NAMES = 1000
QUANTILES = (0.025, 0.25, 0.5, 0.75, 0.975)
WILD = 10
"""How many times the span of the middle 95% a value may lie beyond it before it is held there."""
LARGEST_VALUE = 1e150
"""Beyond this, squares overflow."""
LARGEST_INPUT = 1e15
"""Inputs are held within this, so that a wild value cannot overflow the network's sums."""

GAP, UNSEEN = -1, -2

Values = NDArray[np.float64]
"""Rows × features. A category stands as the number of its input, and a gap as NaN."""


class Stored(BaseModel):
    """A part of the model file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class NumberInput(Stored):
    kind: Literal["number"] = "number"
    name: str
    had_gaps: bool
    low: float
    high: float
    quantiles: tuple[float, float, float, float, float]
    bounds: tuple[float, float]
    """Values are held within these before they are scaled."""
    center: float
    scale: float = Field(gt=0)

    @classmethod
    def learn(cls, name: str, column: NDArray[np.float64], scaling: str) -> Self:
        gaps = np.isnan(column)
        known = np.sort(column[~gaps]) if not gaps.all() else np.zeros(1)
        known = known.clip(-LARGEST_VALUE, LARGEST_VALUE)
        low, high = known[0], known[-1]
        quantiles = np.interp(
            np.multiply(QUANTILES, len(known) - 1), np.arange(len(known)), known
        ).tolist()
        filled = np.append(known, np.full(len(column) - len(known), quantiles[2]))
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
            low=low,
            high=high,
            quantiles=tuple(quantiles),
            bounds=bounds,
            center=center,
            scale=scale if high > low and scale > 0 else 1.0,
        )

    @property
    def width(self) -> int:
        return 1

    @property
    def fill(self) -> float:
        """The training median."""
        return self.quantiles[2]

    @property
    def span(self) -> tuple[float, float]:
        """The training range, without its wild values."""
        return max(self.low, self.bounds[0]), min(self.high, self.bounds[1])

    @property
    def plausible(self) -> list[float]:
        return sorted(set(self.quantiles))

    def text(self, value: float) -> str:
        return f"{value:.6g}"


class CategoryInput(Stored):
    kind: Literal["category"] = "category"
    name: str
    had_gaps: bool
    categories: tuple[str, ...] = Field(min_length=1, max_length=MAX_CATEGORIES)
    """One input each, the most common first."""
    rare: tuple[str, ...] = Field(max_length=MAX_RARE_NAMES)
    """These share one last input."""

    @classmethod
    def learn(cls, name: str, column: pd.Series) -> Self:
        counts = column.value_counts(sort=False)
        # Ties go by name, so that the order of rows and the test rows' categories play no part.
        seen = sorted((-count, str(value)) for value, count in counts.items() if count)
        names = [value for _, value in seen] or ["(missing)"]
        common = sum(-count >= RARE_BELOW_ROWS for count, _ in seen)
        kept = min(max(common + (len(names) == common + 1), 1), MAX_CATEGORIES)
        return cls(
            name=name,
            had_gaps=bool(counts.sum() < len(column)),
            categories=tuple(names[:kept]),
            rare=tuple(names[kept : kept + MAX_RARE_NAMES]),
        )

    @property
    def width(self) -> int:
        return len(self.categories) + bool(self.rare)

    @property
    def fill(self) -> float:
        """The most common category."""
        return 0.0

    @property
    def plausible(self) -> list[float]:
        return list(range(self.width))

    def text(self, value: float) -> str:
        return (*self.categories, "(rare)")[int(value)]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        names = enumerate(self.categories + self.rare)
        return {category_key(name): min(number, len(self.categories)) for number, name in names}

    def codes(self, column: pd.Series) -> NDArray[np.int64]:
        """Each row's input, or GAP, or UNSEEN."""
        known = [self._numbers.get(category_key(name), UNSEEN) for name in column.cat.categories]
        return np.array([*known, GAP])[column.cat.codes.to_numpy()]


Input = NumberInput | CategoryInput


class Encoder(Stored):
    inputs: tuple[Annotated[Input, Field(discriminator="kind")], ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.names)) < len(self.names):
            raise ValueError("a feature is listed twice")
        if self.width > MAX_INPUTS:
            raise ValueError(f"there are more than {MAX_INPUTS:,} inputs")
        return self

    @classmethod
    def learn(cls, training_rows: pd.DataFrame, scaling: str) -> Self:
        return cls(
            inputs=tuple(
                CategoryInput.learn(name, column)
                if isinstance(column.dtype, pd.CategoricalDtype)
                else NumberInput.learn(name, column.to_numpy(), scaling)
                for name, column in training_rows.items()
            )
        )

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.inputs]

    @property
    def width(self) -> int:
        return sum(feature.width for feature in self.inputs)

    @property
    def fills(self) -> Values:
        return np.array([feature.fill for feature in self.inputs])

    @property
    def numeric(self) -> list[int]:
        return [index for index, feature in enumerate(self.inputs) if feature.kind == "number"]

    @property
    def input_names(self) -> list[str]:
        return [
            feature.name if feature.kind == "number" else f"{feature.name}: {feature.text(code)}"
            for feature in self.inputs
            for code in range(feature.width)
        ]

    def values(self, features: pd.DataFrame) -> Values:
        """The table as numbers. An unseen category is a gap: it may be a common one misspelt."""
        values = np.empty((len(features), len(self.inputs)), order="F")
        for index, feature in enumerate(self.inputs):
            if isinstance(feature, NumberInput):
                values[:, index] = features[feature.name].to_numpy()
                continue
            codes = feature.codes(features[feature.name])
            values[:, index] = np.where(codes < 0, np.nan, codes)
        return values

    def encode(self, values: Values, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        """Fill the gaps, scale the numbers (in float64) and one-hot encode the categories."""
        encoded = np.empty((self.width, len(values)), dtype)
        start = 0
        for feature, column in zip(self.inputs, values.T, strict=True):
            filled = np.where(np.isnan(column), feature.fill, column)
            if isinstance(feature, NumberInput):
                with np.errstate(over="ignore"):
                    filled.clip(*feature.bounds, out=filled)
                    filled -= feature.center
                    filled /= feature.scale
                encoded[start] = filled.clip(-LARGEST_INPUT, LARGEST_INPUT, out=filled)
            else:
                encoded[start : start + feature.width] = filled == np.c_[: feature.width]
            start += feature.width
        return encoded.T
