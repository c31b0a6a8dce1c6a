"""Whether a row is like the training rows, judged from a small summary that holds none of them.

Each class is cut into a few groups, and each group is summed up as a Gaussian cloud. A row is
unfamiliar when its Mahalanobis distance to every cloud is well beyond that of the training rows.
"""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from banknote_lab.models.encoding import Values
from banknote_lab.models.grouping import groups_of, standardised
from banknote_lab.models.inputs import LARGEST_VALUE
from banknote_lab.models.metrics import Codes
from banknote_lab.models.stored import Stored

CLOUDS_PER_CLASS, MOST_CLOUDS = 4, 64
MAX_AXES = 12
MIN_VARIANCE = 0.01
"""Keeps a cloud from being flat where a group happens to share one value."""
MARGIN = 1.5
"""How far beyond the outermost training rows a row may lie, in squared distance."""


class Cloud(Stored):
    """A Gaussian whose covariance is `axesᵀ·axes + variance·I`."""

    center: tuple[float, ...]
    axes: tuple[tuple[float, ...], ...] = Field(min_length=1, max_length=MAX_AXES)
    variance: float = Field(ge=MIN_VARIANCE)

    @classmethod
    def around(cls, points: Values) -> Self:
        center = points.mean(axis=0)
        _, lengths, directions = np.linalg.svd(points - center, full_matrices=False)
        spreads = lengths / np.sqrt(len(points))
        count = max(1, min(MAX_AXES, len(spreads), len(points) // 8))
        rest = np.sum(spreads[count:] ** 2) / max(points.shape[1] - count, 1)
        axes = directions[:count] * spreads[:count, None]
        return cls(center=center.tolist(), axes=axes.tolist(), variance=rest + MIN_VARIANCE)

    @cached_property
    def _arrays(self) -> tuple[Values, Values]:
        return np.array(self.center), np.array(self.axes)

    def shares(self, points: Values) -> Values:
        """Each value's share of its row's squared distance. A gap has none."""
        center, axes = self._arrays
        offsets = points - center
        gaps = np.isnan(offsets)
        offsets[gaps] = 0
        ridge = self.variance * np.eye(len(axes))
        along = offsets @ axes.T
        position = along @ np.linalg.pinv(axes @ axes.T + ridge)
        if (partial := gaps.any(axis=1)).any():
            # A row with gaps meets the cloud only in the features that it has.
            overlap = np.tensordot(~gaps[partial], np.einsum("af,bf->fab", axes, axes), 1)
            position[partial] = np.linalg.solve(overlap + ridge, along[partial, :, None])[..., 0]
        return offsets * (offsets - position @ axes) / self.variance


class Familiarity(Stored):
    center: tuple[float, ...] = Field(min_length=1)
    scale: tuple[float, ...]
    clouds: tuple[Cloud, ...] = Field(min_length=1, max_length=MOST_CLOUDS)
    limit: float = Field(ge=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        vectors = [vector for cloud in self.clouds for vector in (cloud.center, *cloud.axes)]
        if {len(vector) for vector in (self.scale, *vectors)} != {len(self.center)}:
            raise ValueError("its sizes do not agree")
        if min(self.scale) <= 0:
            raise ValueError("a scale is not positive")
        if max(abs(number) for vector in vectors for number in vector) > 1e6:
            raise ValueError("a cloud is out of range")
        return self

    @classmethod
    def learn(cls, numbers: Values, fills: Values, codes: Codes) -> Self:
        filled = np.where(np.isnan(numbers), fills, numbers).clip(-LARGEST_VALUE, LARGEST_VALUE)
        points, center, scale = standardised(filled)
        classes = np.unique(codes)
        most = min(CLOUDS_PER_CLASS * len(classes), MOST_CLOUDS)
        groups = groups_of(points, codes, most, fewest_rows=max(50, 10 * len(center)))
        clouds = [Cloud.around(points[rows]) for rows in groups]
        distances = np.min([cloud.shares(points).sum(axis=1) for cloud in clouds], axis=0)
        # The class that strays most sets the limit, or a rare class would be called unfamiliar.
        outermost = max(np.quantile(distances[codes == code], 0.999) for code in classes)
        # Clouds hug the rows they were fitted to, the more so with few rows for each axis.
        slack = 1 + 12.5 * len(classes) * min(len(center), MAX_AXES) / len(points)
        limit = MARGIN * slack * max(outermost, len(center) + 12)
        return cls(center=center.tolist(), scale=scale.tolist(), clouds=tuple(clouds), limit=limit)

    def strangers(self, numbers: Values) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The unfamiliar rows, and for each the two features that set it apart the most."""
        with np.errstate(over="ignore"):
            points = ((numbers - self.center) / self.scale).clip(-1e6, 1e6)
        rows = np.arange(len(points))
        for cloud in self.clouds:
            rows = rows[cloud.shares(points[rows]).sum(axis=1) > self.limit]
            if not len(rows):
                return rows, rows
        shares = np.array([cloud.shares(points[rows]) for cloud in self.clouds])
        nearest = shares[shares.sum(axis=2).argmin(axis=0), np.arange(len(rows))]
        return rows, np.argsort(-nearest, axis=1)[:, :2]
