"""The square that two features span, as the browser needs it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from banknote_lab.analysis.sandbox.material import Material, Point
from banknote_lab.analysis.sandbox.member import Member
from banknote_lab.analysis.sandbox.timeline import Timeline
from banknote_lab.charts import style
from banknote_lab.charts.rows import best_to_plot, places
from banknote_lab.models.encoding import Values
from banknote_lab.models.inputs import CategoryInput, Input
from banknote_lab.runs.splits import sample_rows
from banknote_lab.ui.live.component import Message, packed

FINEST, COARSEST = 64, 16
FRAME_WORK = 4_000_000
"""Weights × places that the browser can get through in one frame."""
STILL_FRAMES = 25
"""Weights that never move are drawn once, which may take as long as this many frames."""
MOST_DRAWN = 1200
ON_ONE_PAGE = 14
"""More inputs than this may need pages."""


@dataclass(frozen=True)
class Axis:
    feature: Input | None
    """None for the upward axis of a table that has one feature."""
    low: float
    high: float

    @classmethod
    def of(cls, feature: Input | None) -> Self:
        if feature is None:
            return cls(None, 0, 1)
        if isinstance(feature, CategoryInput):
            return cls(feature, -0.5, len(feature.choices) - 0.5)
        low, high = feature.span
        margin = 0.08 * (high - low) or max(1.0, abs(low))
        return cls(feature, low - margin, high + margin)

    @property
    def length(self) -> float:
        return self.high - self.low

    def widened(self, length: float) -> Self:
        extra = (length - self.length) / 2
        return type(self)(self.feature, self.low - extra, self.high + extra)

    def value_at(self, share: Values) -> Values:
        values = self.low + share * self.length
        if isinstance(self.feature, CategoryInput):
            return values.round().clip(0, len(self.feature.choices) - 1)
        return values

    def described(self) -> Message:
        if self.feature is None:
            return {"name": "", "ticks": []}
        if isinstance(self.feature, CategoryInput):
            values = np.arange(0, self.high, math.ceil(self.length / 5))
        else:
            power = 10.0 ** math.floor(math.log10(self.length / 5))
            step = next(power * each for each in (1, 2, 5, 10) if self.length <= 5 * power * each)
            values = step * np.arange(np.ceil(self.low / step), self.high / step) + 0.0
        shares = (values - self.low) / self.length
        ticks = [
            (share, self.feature.text(value).replace("-", "−", self.feature.kind == "number"))
            for share, value in zip(shares.tolist(), values, strict=True)
            if 0.08 < share < 0.9
        ]
        return {"name": self.feature.name, "ticks": ticks}


@dataclass(frozen=True, eq=False)
class Square:
    """Its places run from 0 to 1, rightwards and downwards."""

    material: Material
    across: Axis
    up: Axis

    @classmethod
    def of(cls, material: Material, x: str | None, y: str | None) -> Self:
        features = {feature.name: feature for feature in material.encoder.inputs}
        are_chosen = x != y and {x, y} <= features.keys()
        ordered = [] if are_chosen else best_to_plot(material.dataset, list(features))
        x = x if x in features else next((name for name in ordered if name != y), ordered[0])
        y = y if y in features and y != x else next((name for name in ordered if name != x), None)
        axes = [Axis.of(features.get(name or "")) for name in (x, y)]
        shorter, longer = sorted(axis.length for axis in axes)
        are_numbers = all(axis.feature and axis.feature.kind == "number" for axis in axes)
        if are_numbers and longer < 1.8 * shorter:  # One scale for both keeps circles round.
            axes = [axis.widened(longer) for axis in axes]
        return cls(material, *axes)

    @property
    def features(self) -> list[Input]:
        return [axis.feature for axis in (self.across, self.up) if axis.feature]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def _indexes(self) -> list[int]:
        return [self.material.encoder.names.index(name) for name in self.names]

    def values_at(self, right: Values, down: Values) -> Values:
        """A row for each place. The other features stand at their median or commonest category."""
        right, down = (each.ravel() for each in np.broadcast_arrays(right, down))
        rows = np.tile(self.material.encoder.fills, (len(right), 1))
        chosen = self.across.value_at(right), self.up.value_at(1 - down)
        for index, values in zip(self._indexes, chosen, strict=False):
            rows[:, index] = values
        return rows

    def described(self, weight_count: float) -> Message:
        """The network's inputs over a grid. Most are constant, or change along one axis only."""
        grid = int(np.clip(math.sqrt(FRAME_WORK / weight_count) // 8 * 8, COARSEST, FINEST))
        encoder, line = self.material.encoder, (np.arange(grid) + 0.5) / grid
        across = encoder.encode(self.values_at(line, line[:1])).T[:, np.newaxis, :]
        down = encoder.encode(self.values_at(line[:1], line)).T[:, :, np.newaxis]
        moving = {
            int(index): inputs[index]
            for inputs in (across, down)
            for index in np.flatnonzero(np.ptp(inputs, axis=(1, 2)))
        }
        if "xy" in encoder.terms:  # The one input that can depend on both axes.
            index = encoder.places[-1].stop + encoder.terms.index("xy")
            rows = self.values_at(line, line[:, np.newaxis])
            moving[index] = encoder.encode(rows)[:, index].reshape(grid, grid)
        return {
            "grid": grid,
            "x": self.across.described(),
            "y": self.up.described(),
            "held": packed(across[:, 0, 0]),
            "moving": [
                {"input": index, "rows": len(each), "columns": len(each.T), "values": packed(each)}
                for index, each in moving.items()
            ],
        }

    def rows(self, points: tuple[Point, ...] = (), picked: int | None = None) -> Message:
        """The training rows, the added points (numbered 0), and then the test rows."""
        dataset, material = self.material.dataset, self.material
        train, test = (
            np.union1d(sample_rows(rows, dataset.codes, MOST_DRAWN), rows[rows + 1 == picked])
            for rows in (material.train, material.test)
        )
        fills = material.encoder.fills[self._indexes]
        added = np.reshape([point.values for point in points], (-1, len(material.encoder.inputs)))
        training, testing = (places(dataset, rows, self.features) for rows in (train, test))
        values = np.vstack([training, added[:, self._indexes], testing])
        values = np.where(np.isnan(values), fills, values)
        if self.up.feature is None:  # Spread out, so that they do not hide each other.
            values = np.c_[values, np.arange(len(values)) * 0.618034 % 1 * 0.8 + 0.1]
        shares = (values - [self.across.low, self.up.low]) / [self.across.length, self.up.length]
        codes = [*dataset.codes[train], *(point.code for point in points), *dataset.codes[test]]
        return {
            "places": packed(np.c_[shares[:, 0], 1 - shares[:, 1]].clip(0, 1)),
            "codes": list(map(int, codes)),
            "numbers": [*(train + 1).tolist(), *[0] * len(points), *(test + 1).tolist()],
            "training": len(train) + len(points),
        }

    def _tiles(self, by_feature: bool) -> list[Message]:
        """The first layer as it is drawn. A tile is one input, or all of a feature's."""
        encoder = self.material.encoder
        owners, names, input_names = encoder.owners.tolist(), encoder.names, encoder.input_names
        sources = list(range(encoder.width))
        if (len(names) if by_feature else len(sources)) > ON_ONE_PAGE:
            first = (-1, *self._indexes)  # The terms and the two features that have a picture.
            sources.sort(key=lambda source: owners[source] not in first)
        tiles = dict[tuple[str, int], list[int]]()
        for source in sources:
            is_shared = by_feature and owners[source] >= 0
            key = (names[owners[source]], -1) if is_shared else (input_names[source], source)
            tiles.setdefault(key, []).append(source)
        return [{"name": name, "sources": each} for (name, _), each in tiles.items()]

    def picture(self, timeline: Timeline | Member, activation: str) -> Message:
        """All that it takes to draw a network over this square, but for the weights and rows."""
        classes, is_member = self.material.dataset.classes, isinstance(timeline, Member)
        return {
            "sizes": timeline.sizes,
            "activation": activation,
            "weightCount": timeline.weight_count,
            "inputNames": self.material.encoder.input_names,
            "inputTiles": self._tiles(by_feature=is_member),
            "classes": [
                {"name": name, "colour": style.class_colour(code)}
                for code, name in enumerate(classes)
            ],
            "plane": self.described(timeline.weight_count / (STILL_FRAMES if is_member else 1)),
        }
