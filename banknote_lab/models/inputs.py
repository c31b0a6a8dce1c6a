"""What is learned about one feature from the training rows, and the inputs that it becomes."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, model_validator

from banknote_lab.hosting.limits import MAX_CATEGORIES
from banknote_lab.models.metrics import Codes, Floats
from banknote_lab.models.phrases import amount
from banknote_lab.models.stored import Stored
from banknote_lab.settings import MAX_BINS
from banknote_lab.tables.cells import category_key
from nn.pieces import NARROWEST, Piece, cut

FEWEST_ROWS = 5
"""A category, or being missing, gets an input only with this many rows to learn it from."""
MAX_RARE_NAMES = 1000
FEWEST_RARE_NAMES, MAX_EFFECTS = 10, 20_000
"""With this many rare categories a column gets effects, and for at most this many of them."""
DOUBT_ROWS = 10
"""A category's effect is worked out as if it also had this many rows in the table's own mix."""
RARE_STEP = 2.0**-20
"""Rare categories share an input. If they have effects, a fraction tells their values apart."""
SOFT_LIMIT = 3
"""Under robust scaling, no value gets further from the median than this many quartile ranges."""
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
    soft: bool
    """Whether scaled values are bent, so as never to reach `SOFT_LIMIT`."""
    pieces: tuple[Piece, ...] = Field(max_length=MAX_BINS)
    """Of the scaled value."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        ladder = [-LARGEST_VALUE, self.low, *self.quantiles, self.high, LARGEST_VALUE]
        if ladder != sorted(ladder):
            raise ValueError("its range and percentiles are not in order")
        if not self.bounds[0] <= self.fill <= self.bounds[1]:
            raise ValueError("its bounds are reversed, or leave out its median")
        for low, high, mean in self.pieces:
            if not (
                max(-low, high) <= LARGEST_INPUT and high - low >= NARROWEST and 0 <= mean <= 1
            ):
                raise ValueError("a piece is reversed, or out of range")
        return self

    @classmethod
    def learn(cls, name: str, column: Floats, scaling: str, bins: int = 0) -> Self:
        gaps = np.isnan(column)
        present = np.sort(column[~gaps]) if not gaps.all() else np.zeros(1)
        present = present.clip(-LARGEST_VALUE, LARGEST_VALUE)
        low, high = present[0], present[-1]
        places = np.multiply(QUANTILES, len(present) - 1)
        quantiles = np.interp(places, np.arange(len(present)), present).clip(low, high).tolist()
        filled = np.append(present, np.full(len(column) - len(present), quantiles[2]))
        bounds = (-LARGEST_VALUE, LARGEST_VALUE)
        reach = WILD * (quantiles[-1] - quantiles[0])
        if low == high:  # Its weights have learned nothing of any other value.
            bounds = (low, high)
        elif scaling != "none" and reach > 0:
            # One code such as 999999 would otherwise set the scale, and flatten every real value.
            bounds = (quantiles[0] - reach, quantiles[-1] + reach)
            filled = filled.clip(*bounds)
        center, scale = {
            "standard": (filled.mean(), filled.std()),
            "robust": (quantiles[2], quantiles[3] - quantiles[1] or np.ptp(filled) / 2),
            "minmax": (filled.min(), np.ptp(filled)),
            "none": (0.0, 1.0),
        }[scaling]
        made = cls(
            name=name,
            had_gaps=bool(gaps.any()),
            learned_gaps=bool(gaps.sum() >= FEWEST_ROWS),
            low=low,
            high=high,
            quantiles=tuple(sorted(quantiles)),
            bounds=bounds,
            center=center,
            scale=scale if high > low and scale > 0 else 1.0,
            soft=scaling == "robust",
            pieces=(),
        )
        if not bins:
            return made
        return made.model_copy(update={"pieces": tuple(cut(made.scaled(present), bins))})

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

    @np.errstate(over="ignore")
    def scaled(self, values: Floats) -> Floats:
        z = np.where(np.isnan(values), self.fill, values)
        z.clip(*self.bounds, out=z)
        z -= self.center
        z /= self.scale
        z.clip(-LARGEST_INPUT, LARGEST_INPUT, out=z)
        return z / np.sqrt(1 + (z / SOFT_LIMIT) ** 2) if self.soft else z

    def encode(self, values: Floats, out: NDArray[Any]) -> None:
        """Write (inputs, rows). Scaling is done in float64, whatever `out` holds."""
        out[0] = self.scaled(values)
        if self.learned_gaps:
            out[1] = np.isnan(values)


class CategoryInput(Stored):
    """One input for each of `categories`, then one for all `rare` ones, then one for a gap."""

    kind: Literal["category"] = "category"
    name: str
    had_gaps: bool
    learned_gaps: bool
    categories: tuple[str, ...] = Field(min_length=1, max_length=MAX_CATEGORIES)
    """The most common first."""
    rare: tuple[str, ...] = Field(max_length=MAX_EFFECTS)
    all_listed: bool
    """If not, there were so many rare categories that any value not listed counts as one."""
    effects: tuple[tuple[Annotated[float, Field(ge=-100, le=100)], ...], ...]
    """None at all, or for each listed category, how far it shifts the log-odds of each output."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.categories + self.rare)) < len(self.categories + self.rare):
            raise ValueError("a category is listed twice")
        if not (self.all_listed or self.rare):
            raise ValueError("it has no input for its rare categories")
        shape = len(self.effects), {len(effect) for effect in self.effects}
        if self.effects and shape != (len(self.categories + self.rare), {self.effect_count or 1}):
            raise ValueError("its effects do not fit its categories")
        return self

    @classmethod
    def learn(cls, name: str, column: pd.Series, codes: Codes | None = None) -> Self:
        """Given the rows' classes, a column of many rare categories gets effects too."""
        counts = column.value_counts(sort=False)
        # Ties go by name, so that the order of rows and the test rows' categories play no part.
        seen = sorted((-count, str(value)) for value, count in counts.items() if count)
        names = [value for _, value in seen] or [MISSING]
        common = sum(-count >= FEWEST_ROWS for count, _ in seen)
        kept = min(max(common + (len(names) == common + 1), 1), MAX_CATEGORIES)
        gaps = len(column) - int(counts.sum())
        if len(names) < kept + FEWEST_RARE_NAMES:
            codes = None
        # Each name has an effect for every class, and all are saved with the model.
        most = MAX_RARE_NAMES if codes is None else MAX_EFFECTS // (int(codes.max()) // 5 + 1)
        made = cls(
            name=name,
            had_gaps=gaps > 0,
            learned_gaps=gaps >= FEWEST_ROWS,
            categories=tuple(names[:kept]),
            rare=tuple(names[kept : kept + most]),
            all_listed=len(names) <= kept + MAX_RARE_NAMES,
            effects=(),
        )
        if codes is None:
            return made
        places = made._places(made._values(column, RARE_STEP))
        effects = _effects(places, codes, len(made.categories + made.rare), int(codes.max()) + 1)
        rounded = tuple(map(tuple, effects[:-1].round(3).tolist()))
        return made.model_copy(update={"effects": rounded})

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
        if value % 1 > 0:
            return self.rare[round(value % 1 / RARE_STEP) - 1]
        return "(unknown)" if np.isnan(value) else self.choices[int(value)]

    @cached_property
    def _place_of(self) -> dict[str, int]:
        return {category_key(name): place for place, name in enumerate(self.categories + self.rare)}

    def values(self, column: pd.Series) -> Floats:
        """An unseen category is NaN and not a rare one, since it may be a common one misspelt."""
        return self._values(column, RARE_STEP if self.effects else 0)

    def _values(self, column: pd.Series, step: float) -> Floats:
        common = len(self.categories)
        places = np.array(
            [self._place_of.get(category_key(it), -1) for it in column.cat.categories]
        )
        numbers = np.where(places < common, places, common + (places - common + 1) * step)
        numbers = np.where(places < 0, np.nan if self.all_listed else common, numbers)
        gap = self.width - 1 if self.learned_gaps else np.nan
        return np.append(numbers, gap)[column.cat.codes.to_numpy()]

    def _places(self, values: Floats) -> NDArray[np.intp]:
        """Each value's place among the listed categories. A gap or unlisted one comes last."""
        values, common = np.nan_to_num(values, nan=self.fill), len(self.categories)
        rare = np.where(values % 1, common - 1 + values % 1 / RARE_STEP, common + len(self.rare))
        return np.where(values < common, values, rare).astype(np.intp)

    @property
    def effect_count(self) -> int:
        return len(self.effects[0]) if self.effects else 0

    @cached_property
    def _effect_table(self) -> Floats:
        return np.array([*self.effects, [0] * self.effect_count])

    def effects_of(self, values: Floats) -> Floats:
        """Rows × effects."""
        return self._effect_table[self._places(values)]

    def held_out_effects(
        self, values: Floats, codes: Codes, folds: list[tuple[NDArray[Any], NDArray[Any]]]
    ) -> Floats:
        """The same for the training rows, each from the other folds. An effect that knew its row's
        own class would be trusted far more than it deserves on new rows."""
        places, effects = self._places(values), np.zeros((len(values), self.effect_count))
        for rest, held in folds:
            table = _effects(places[rest], codes[rest], len(self.effects), int(codes.max()) + 1)
            effects[held] = table[places[held]]
        return effects

    def is_blank(self, values: Floats) -> NDArray[np.bool_]:
        return np.isnan(values) | (self.learned_gaps & (values == self.width - 1))

    def encode(self, values: Floats, out: NDArray[Any]) -> None:
        out[:] = 0
        out[np.nan_to_num(values, nan=self.fill).astype(np.intp), np.arange(len(values))] = 1


def _effects(places: NDArray[np.intp], codes: Codes, names: int, classes: int) -> Floats:
    """A row for each name, and one of zeros: the log of each class's share over its usual share."""
    counts = np.bincount(places * classes + codes, minlength=(names + 1) * classes)
    counts = counts.reshape(-1, classes)
    usual = (counts.sum(axis=0) + 1) / (len(codes) + classes)
    counts[-1] = 0
    shares = (counts + DOUBT_ROWS * usual) / (counts.sum(axis=1, keepdims=True) + DOUBT_ROWS)
    logs = np.log(shares / usual)
    return np.diff(logs) if classes == 2 else logs


Input = NumberInput | CategoryInput
