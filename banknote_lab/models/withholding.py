"""What is remarked on a row, and when the row gets no verdict."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from banknote_lab.models.encoding import UNSEEN, CategoryInput, NumberInput, Values

if TYPE_CHECKING:
    from banknote_lab.models.model import Model

MAX_REASONS = 3
"""A file in the wrong units would otherwise get a reason for every cell."""
FAR_OUT = 0.5
"""A value is far out once it lies this many training ranges beyond the training range."""


class Doubts:
    """Looks over one block of rows. `features` is that block as matched, `values` as numbers."""

    def __init__(
        self,
        model: "Model",
        features: pd.DataFrame,
        values: Values,
        unreadable: dict[str, pd.Series],
    ) -> None:
        self._model = model
        self._values = values
        self._gaps = np.isnan(values)
        self.remarks = np.full(len(values), "", dtype=object)
        self.unfamiliar = np.zeros(len(values), dtype=bool)
        self.undecided = np.zeros(len(values), dtype=bool)

        self._reasons = np.zeros(len(values), dtype=int)

        self._find_far_values()
        self._find_odd_combinations()
        opening = f"unlike any {model.noun} the model has seen: "
        self.remarks[self.unfamiliar] = opening + self.remarks[self.unfamiliar]
        self._name_gaps(features, unreadable)
        more = np.flatnonzero(self._reasons > MAX_REASONS)
        self._remark(more, [f"and {count - MAX_REASONS} more" for count in self._reasons[more]])
        self._find_deciding_gaps()

    def _remark(self, rows: NDArray[np.intp], text: ArrayLike) -> None:
        earlier = self.remarks[rows]
        self.remarks[rows] = np.where(earlier == "", "", earlier + "; ") + np.asarray(text, object)

    def _give_reason(
        self, rows: NDArray[np.intp], pattern: str, details: ArrayLike, **names: str
    ) -> None:
        """Remark `pattern`, filled with each row's detail, on the rows that have room for it."""
        self._reasons[rows] += 1
        room = self._reasons[rows] <= MAX_REASONS
        texts = [pattern.format(detail, **names) for detail in np.asarray(details, object)[room]]
        self._remark(rows[room], texts)

    def _find_far_values(self) -> None:
        for feature, column in zip(self._model.encoder.inputs, self._values.T, strict=True):
            # A feature that never varied in training has no range to judge by.
            if isinstance(feature, NumberInput) and feature.high > feature.low:
                reach = FAR_OUT * (feature.high - feature.low)
                far = (column < feature.low - reach) | (column > feature.high + reach)
                if far.any():
                    pattern = "{name} is {:g}, far outside the training range, {limits}"
                    limits = f"{feature.low:g} to {feature.high:g}"
                    rows = np.flatnonzero(far)
                    self._give_reason(rows, pattern, column[far], name=feature.name, limits=limits)
                    self.unfamiliar[rows] = True

    def _find_odd_combinations(self) -> None:
        familiarity, numeric = self._model.familiarity, self._model.encoder.numeric
        if familiarity is None:
            return
        names = np.array(self._model.encoder.names, dtype=object)[numeric]
        rows, culprits = familiarity.strangers(self._values[:, numeric])
        new = ~self.unfamiliar[rows]
        pairs = [" and ".join(names[np.sort(pair)]) for pair in culprits[new]]
        pattern = "no training {noun} comes near its {} taken together"
        self._give_reason(rows[new], pattern, pairs, noun=self._model.noun)
        self.unfamiliar[rows] = True

    def _name_gaps(self, features: pd.DataFrame, unreadable: dict[str, pd.Series]) -> None:
        for feature, gaps in zip(self._model.encoder.inputs, self._gaps.T, strict=True):
            name, missing = feature.name, gaps.copy()
            if isinstance(feature, CategoryInput):
                odd = features[name][feature.codes(features[name]) == UNSEEN]
                fault = "a category not seen in training"
            else:
                odd, fault = unreadable.get(name), "not a number"
            if odd is not None and len(odd):
                rows = features.index.get_indexer(odd.index)
                pattern = "{name} is “{:.40}”, " + fault
                self._give_reason(rows[rows >= 0], pattern, odd[rows >= 0], name=name)
                missing[rows[rows >= 0]] = False
            if missing.any():
                self._give_reason(np.flatnonzero(missing), "{} is missing", [name] * missing.sum())

    def _find_deciding_gaps(self) -> None:
        empty = self._gaps.all(axis=1)
        self.remarks[empty] = "no verdict: all its values are missing or unknown"
        self.undecided[empty] = True
        rows = np.flatnonzero(self._gaps.any(axis=1) & ~empty)
        if len(rows):
            lowest, highest = probability_range(self._model, self._values[rows])
            rows = rows[(lowest <= self._model.threshold) & (highest > self._model.threshold)]
            self._remark(rows, "no verdict: plausible values there would change the answer")
            self.undecided[rows] = True


def probability_range(model: "Model", values: Values) -> tuple[Values, Values]:
    """The lowest and highest probability that plausible values for each row's gaps can give.

    Each gap in turn takes the plausible value that pushes furthest, given the gaps before it.
    """
    gaps = np.isnan(values)
    bounds = []
    for direction in (-1, 1):
        pushed = np.where(gaps, model.encoder.fills, values)
        furthest = direction * model.logits(pushed)
        for index in np.flatnonzero(gaps.any(axis=0)):
            rows = np.flatnonzero(gaps[:, index])
            trial = pushed[rows]
            for value in model.encoder.inputs[index].plausible:
                trial[:, index] = value
                reached = direction * model.logits(trial)
                further = reached > furthest[rows]
                furthest[rows[further]] = reached[further]
                pushed[rows[further], index] = value
        bounds.append(model.probabilities(pushed))
    return bounds[0], bounds[1]
