"""A slice through the model: two features vary over a grid, and the others are held."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from banknote_lab.models.encoding import CategoryInput, Input, Values
from banknote_lab.models.metrics import Chances
from banknote_lab.models.model import Model

GRID = 40


def _ticks(feature: Input) -> Values:
    if isinstance(feature, CategoryInput):
        return np.arange(feature.width, dtype=float)
    low, high = feature.span
    margin = 0.04 * (high - low) or 1.0
    return np.linspace(low - margin, high + margin, GRID)


@dataclass(frozen=True, eq=False)
class Plane:
    model: Model
    indexes: tuple[int, int]
    """The features along x and y."""
    x: Values
    y: Values
    chances: Chances
    """For every point of the grid."""

    @classmethod
    def of(cls, model: Model, x_name: str, y_name: str) -> Self:
        encoder = model.encoder
        across, up = encoder.names.index(x_name), encoder.names.index(y_name)
        x, y = _ticks(encoder.inputs[across]), _ticks(encoder.inputs[up])
        rows = np.tile(encoder.fills, (len(x) * len(y), 1))
        rows[:, across], rows[:, up] = (axis.ravel() for axis in np.meshgrid(x, y))
        return cls(model, (across, up), x, y, model.chances(rows))

    @property
    def features(self) -> list[Input]:
        return [self.model.encoder.inputs[index] for index in self.indexes]

    def shaped(self, heights: NDArray[Any]) -> NDArray[Any]:
        return heights.reshape(len(self.y), len(self.x))

    def held(self) -> list[str]:
        """The other features and where they stand: the training median, or commonest category."""
        return [
            f"{feature.name} at {feature.text(feature.fill)}"
            for index, feature in enumerate(self.model.encoder.inputs)
            if index not in self.indexes
        ]
