"""Likely values for a gap or category that training never saw, given the rest of its row.

The training rows are summed up as a few groups, within which features are taken to be independent.
A row's known values say which groups it may belong to, and those groups supply the stand-ins.
"""

from functools import cached_property
from statistics import NormalDist
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.grouping import groups_of, standardised
from banknote_lab.models.inputs import LARGEST_VALUE, NumberInput
from banknote_lab.models.metrics import Codes, Floats
from banknote_lab.models.stored import Stored

DRAWS = 16
LEVELS = (np.arange(DRAWS) + 0.5) / DRAWS - 1e-9
"""Just off the round shares that equal groups reach, so that rounding never picks the group."""
MOST_GROUPS, FEWEST_ROWS = 32, 20
LEAST_SPREAD = 0.1
"""Of a number within a group, as a share of its spread over all rows."""
FURTHEST = 4.0
"""In a group's spreads. One odd value must not outvote the rest of its row."""
SEPARATE_WITNESSES = 3
"""Features repeat each other, so beyond this many each counts for less."""

Number = Annotated[float, Field(ge=-LARGEST_VALUE, le=LARGEST_VALUE)]
Positive = Annotated[float, Field(gt=0, le=2 * LARGEST_VALUE)]


class Group(Stored):
    rows: int = Field(ge=1, le=2**40)
    means: tuple[Number, ...]
    """For each numeric feature."""
    spreads: tuple[Positive, ...]
    shares: tuple[tuple[Positive, ...], ...]
    """For each categorical feature: how common each of its inputs is."""
    gaps: tuple[Annotated[float, Field(ge=0, le=1)], ...] = ()
    """For each numeric feature: how often it is missing. Version 1 does not say."""

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...]]:
        return len(self.means), len(self.spreads), tuple(map(len, self.shares))


class StandIns(Stored):
    groups: tuple[Group, ...] = Field(min_length=1, max_length=2 * MOST_GROUPS)
    averaged: bool
    """Whether a row's probability is its mean over the stand-ins. If not, it comes from the
    training median or commonest category, and the stand-ins only tell whether the answer is open.
    """

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({group.shape for group in self.groups}) > 1:
            raise ValueError("its sizes do not agree")
        return self

    def fits(self, encoder: Encoder) -> bool:
        widths = tuple(each.width for each in encoder.inputs if each.kind == "category")
        return self.groups[0].shape == (len(encoder.numeric), len(encoder.numeric), widths)

    @classmethod
    def learn(cls, encoder: Encoder, values: Values, codes: Codes) -> Self:
        numeric = [each for each in encoder.inputs if isinstance(each, NumberInput)]
        low, high = np.reshape([each.span for each in numeric], (-1, 2)).T
        numbers = np.where(np.isnan(values), encoder.fills, values)[:, encoder.numeric]
        numbers = numbers.clip(low, high)
        points, _, scale = standardised(numbers)
        encoded = encoder.compact(values)
        one_hots = [encoded[:, encoder.places[index]] for index in encoder.categorical]

        def group(rows: NDArray[np.intp]) -> Group:
            # A tenth of a row of everything, so that no category rules a group out.
            counts = [one_hot[rows].sum(axis=0) + 0.1 for one_hot in one_hots]
            return Group(
                rows=len(rows),
                means=numbers[rows].mean(axis=0).clip(low, high).tolist(),
                spreads=np.hypot(numbers[rows].std(axis=0), LEAST_SPREAD * scale).tolist(),
                shares=tuple((each / each.sum()).round(8).tolist() for each in counts),
                gaps=np.isnan(values[rows][:, encoder.numeric]).mean(axis=0).round(3).tolist(),
            )

        members = groups_of(np.hstack([points, *one_hots]), codes, MOST_GROUPS, FEWEST_ROWS)
        return cls(groups=tuple(map(group, members)), averaged=True)


class Imputer:
    """`StandIns` as arrays, the first axis of each being the groups."""

    def __init__(self, stand_ins: StandIns, encoder: Encoder) -> None:
        groups, self.encoder = stand_ins.groups, encoder
        self.log_sizes = np.log([group.rows for group in groups])
        self.means = np.array([group.means for group in groups])
        self.spreads = np.array([group.spreads for group in groups])
        self.shares = [np.array(each) for each in zip(*(g.shares for g in groups), strict=True)]
        self.trust = min(1.0, (SEPARATE_WITNESSES / len(encoder.inputs)) ** 0.5)

    @cached_property
    def draws(self) -> Floats:
        """Groups × draws × features. Each feature runs through its range in an order of its own."""
        encoder = self.encoder
        # Saved models repeat their answers, since RandomState's streams never change.
        turns = np.random.RandomState(0).rand(len(encoder.inputs), DRAWS).argsort(axis=1)
        deviations = np.array([NormalDist().inv_cdf(level) for level in LEVELS])[turns]
        draws = np.empty((len(self.log_sizes), DRAWS, len(encoder.inputs)))
        for index, mean, spread in zip(encoder.numeric, self.means.T, self.spreads.T, strict=True):
            feature = encoder.inputs[index]
            assert isinstance(feature, NumberInput)
            drawn = mean[:, None] + spread[:, None] * deviations[index]
            draws[..., index] = drawn.clip(*feature.span)
        for index, shares in zip(encoder.categorical, self.shares, strict=True):
            draws[..., index] = _at_levels(shares)[:, turns[index]]
        return draws

    @np.errstate(over="ignore")
    def _memberships(self, values: Values) -> Floats:
        """Rows × groups: how well each group suits the row's known values, up to a factor."""
        distances = (values[:, None, self.encoder.numeric] - self.means) / self.spreads
        misfits = distances.clip(-FURTHEST, FURTHEST) ** 2 / 2 + np.log(self.spreads)
        evidence = -np.nansum(misfits, axis=2)
        for index, shares in zip(self.encoder.categorical, self.shares, strict=True):
            rows = np.flatnonzero(~np.isnan(values[:, index]))
            evidence[rows] += np.log(shares).T[values[rows, index].astype(np.intp)]
        odds = self.log_sizes + self.trust * evidence
        return np.exp(odds - odds.max(axis=1, keepdims=True))

    def completions(self, values: Values) -> Floats:
        """Rows × draws × features: each row, with stand-ins for what is unknown in it."""
        stand_ins = self.draws[_at_levels(self._memberships(values)), np.arange(DRAWS)]
        return np.where(self.encoder.unknown(values)[:, None], stand_ins, values[:, None])


def _at_levels(weights: Floats) -> NDArray[Any]:
    """For each row of weights, the column in which each of the evenly spaced levels falls."""
    reached = weights.cumsum(axis=1)
    return (reached[:, None, :] < LEVELS[:, None] * reached[:, None, -1:]).sum(axis=2)
