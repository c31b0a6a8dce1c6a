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
from banknote_lab.models.stored import Stored
from banknote_lab.settings import Term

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
    inputs: tuple[Annotated[Input, Field(discriminator="kind")], ...] = Field(min_length=1)
    terms: tuple[Term, ...] = Field(max_length=len(TERMS))
    """Extra inputs, which follow the features' own."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.names)) < len(self.names):
            raise ValueError("a feature is listed twice")
        if self.terms and len(self.numeric) < 2:
            raise ValueError("extra inputs need two numeric features")
        return self

    @classmethod
    def learn(
        cls, features: pd.DataFrame, rows: NDArray[Any], scaling: str, terms: tuple[Term, ...] = ()
    ) -> Self:
        """From these rows of the table alone."""
        inputs = tuple(
            CategoryInput.learn(name, column.iloc[rows])
            if isinstance(column.dtype, pd.CategoricalDtype)
            else NumberInput.learn(name, column.to_numpy()[rows], scaling)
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
        """Where each feature's inputs lie among the network's."""
        ends = np.cumsum([feature.width for feature in self.inputs]).tolist()
        return [slice(*ends) for ends in zip([0, *ends], ends, strict=False)]

    @property
    def width(self) -> int:
        return self.places[-1].stop + len(self.terms)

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
        for feature, column, place in zip(self.inputs, values.T, self.places, strict=True):
            feature.encode(column if rows is None else column[rows], encoded[place])
        if self.terms:
            x, y = (encoded[self.places[index].start] for index in self.numeric[:2])
            made = np.array([TERMS[term][1](x, y) for term in self.terms])
            encoded[-len(made) :] = made.clip(-LARGEST_INPUT, LARGEST_INPUT)
        return encoded.T
