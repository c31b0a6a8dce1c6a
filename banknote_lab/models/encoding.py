"""The one way from a table's values to the network's inputs, learned from training rows."""

from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray
from pydantic import Field, model_validator

from banknote_lab.errors import InputError
from banknote_lab.models.inputs import LARGEST_INPUT, CategoryInput, Input, NumberInput
from banknote_lab.models.metrics import Codes
from banknote_lab.models.stored import Stored
from banknote_lab.settings import Term
from nn.pieces import Pieces
from nn.splitting import Splitter

EFFECT_FOLDS = 5

Values = NDArray[np.float64]
"""Rows × features. A category stands as the number of its input. NaN is a missing number, or a
category that has no input."""

# Scaled values span about -2 to 2, so π puts two waves across the plane.
TERMS: dict[Term, tuple[str, Callable[[Any, Any], Any]]] = {
    "x2": ("{x}²", lambda x, y: x * x),
    "y2": ("{y}²", lambda x, y: y * y),
    "xy": ("{x}·{y}", lambda x, y: x * y),
    "sinx": ("sin {x}", lambda x, y: np.sin(np.pi * x)),
    "siny": ("sin {y}", lambda x, y: np.sin(np.pi * y)),
}
"""Each extra input's name, and how it is made from the first two numbers, once scaled."""


class Encoder(Stored):
    """The inputs are each feature's own, then the terms, then effects, and last the pieces."""

    inputs: tuple[Annotated[Input, Field(discriminator="kind")], ...] = Field(min_length=1)
    terms: tuple[Term, ...] = Field(max_length=len(TERMS))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.names)) < len(self.names):
            raise ValueError("a feature is listed twice")
        if self.terms and len(self.numeric) < 2:
            raise ValueError("extra inputs need two numeric features")
        return self

    @classmethod
    def learn(
        cls,
        features: pd.DataFrame,
        rows: NDArray[Any],
        scaling: str,
        terms: tuple[Term, ...] = (),
        bins: int = 0,
        codes: Codes | None = None,
    ) -> Self:
        """From these rows of the table alone. Effects need `codes`, those rows' classes."""
        inputs = tuple(
            CategoryInput.learn(name, column.iloc[rows], codes)
            if isinstance(column.dtype, pd.CategoricalDtype)
            else NumberInput.learn(name, column.to_numpy()[rows], scaling, bins)
            for name, column in features.items()
        )
        if terms and sum(feature.kind == "number" for feature in inputs) < 2:
            raise InputError("Extra inputs, such as x², need two numeric features.")
        return cls(inputs=inputs, terms=tuple(term for term in TERMS if term in terms))

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.inputs]

    @cached_property
    def places(self) -> list[slice]:
        """Where each feature's own inputs lie among the network's."""
        ends = np.cumsum([feature.width for feature in self.inputs]).tolist()
        return [slice(*ends) for ends in zip([0, *ends], ends, strict=False)]

    @cached_property
    def _effects(self) -> list[tuple[int, CategoryInput, slice]]:
        """The features that have effects, and where those lie."""
        found, start = [], self.places[-1].stop + len(self.terms)
        for index, feature in enumerate(self.inputs):
            if feature.kind == "category" and feature.effects:
                found.append((index, feature, slice(start, start := start + feature.effect_count)))
        return found

    @cached_property
    def pieces(self) -> Pieces:
        placed = zip(self.inputs, self.places, strict=True)
        return Pieces({place.start: it.pieces for it, place in placed if it.kind == "number"})

    @cached_property
    def compact_width(self) -> int:
        """The inputs without the pieces."""
        effects = sum(feature.effect_count for _, feature, _ in self._effects)
        return self.places[-1].stop + len(self.terms) + effects

    @property
    def width(self) -> int:
        return self.compact_width + len(self.pieces)

    @property
    def owners(self) -> NDArray[np.intp]:
        """For each input, the number of the feature that it is made from, or −1 for a term."""
        own = np.repeat(np.arange(len(self.inputs)), [each.width for each in self.inputs])
        effects = [index for index, each, _ in self._effects for _ in range(each.effect_count)]
        return np.array([*own, *[-1] * len(self.terms), *effects, *own[self.pieces.sources]])

    @property
    def fills(self) -> Values:
        return np.array([feature.fill for feature in self.inputs])

    @property
    def numeric(self) -> list[int]:
        return [index for index, feature in enumerate(self.inputs) if feature.kind == "number"]

    @property
    def categorical(self) -> list[int]:
        return [index for index, feature in enumerate(self.inputs) if feature.kind == "category"]

    @property
    def input_names(self) -> list[str]:
        names = [name for feature in self.inputs for name in feature.input_names]
        if self.terms:
            x, y = (self.inputs[index].name for index in self.numeric[:2])
            names += [TERMS[term][0].format(x=x, y=y) for term in self.terms]
        for _, feature, _ in self._effects:
            names += [f"{feature.name}: effect {n + 1}" for n in range(feature.effect_count)]
        for each in self.inputs:
            if each.kind == "number":
                names += [f"{each.name}: piece {n + 1}" for n in range(len(each.pieces))]
        return names

    @cached_property
    def _has_gap_flag(self) -> list[bool]:
        return [feature.kind == "number" and feature.learned_gaps for feature in self.inputs]

    def unknown(self, values: Values) -> NDArray[np.bool_]:
        """The gaps and categories that the network has no input for."""
        return np.isnan(values) & np.logical_not(self._has_gap_flag)

    def values(self, features: pd.DataFrame) -> Values:
        values = np.empty((len(features), len(self.inputs)), order="F")
        for index, feature in enumerate(self.inputs):
            values[:, index] = feature.values(features[feature.name])
        return values

    def encode(
        self, values: Values, dtype: DTypeLike = np.float64, rows: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """Rows × inputs, for all rows or some. What is unknown takes its feature's `fill`."""
        encoded = np.empty((self.width, len(values if rows is None else rows)), dtype)
        compact, pieces = np.split(encoded, [self.compact_width])
        self._write(values, rows, compact)
        self.pieces.write(compact, pieces)
        return encoded.T

    def compact(
        self, values: Values, dtype: DTypeLike = np.float64, rows: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """The same without the pieces, which training makes for a batch at a time."""
        encoded = np.empty((self.compact_width, len(values if rows is None else rows)), dtype)
        self._write(values, rows, encoded)
        return encoded.T

    def for_training(
        self, values: Values, rows: NDArray[Any], splitter: Splitter
    ) -> NDArray[np.float32]:
        """`compact` for the rows that it learned from. No effect gives its row's class away."""
        encoded = self.compact(values, np.float32, rows)
        if self._effects:
            # Every row needs a turn, which folds in time would not give the earliest.
            folds = Splitter(splitter.strata, splitter.groups).folds(EFFECT_FOLDS, 0)
            for index, feature, place in self._effects:
                encoded[:, place] = feature.held_out_effects(
                    values[rows, index], splitter.strata, folds
                )
        return encoded

    def _write(self, values: Values, rows: NDArray[Any] | None, out: NDArray[Any]) -> None:
        chosen = slice(None) if rows is None else rows
        for feature, column, place in zip(self.inputs, values.T, self.places, strict=True):
            feature.encode(column[chosen], out[place])
        if self.terms:
            x, y = (out[self.places[index].start] for index in self.numeric[:2])
            made = np.array([TERMS[term][1](x, y) for term in self.terms])
            out[self.places[-1].stop :][: len(made)] = made.clip(-LARGEST_INPUT, LARGEST_INPUT)
        for index, category, place in self._effects:
            out[place] = category.effects_of(values[chosen, index]).T
