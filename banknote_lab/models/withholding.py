"""What is remarked on a row, and when the row gets no verdict."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.models.encoding import Encoder, Values
from banknote_lab.models.familiarity import Familiarity
from banknote_lab.models.inputs import NumberInput
from banknote_lab.models.metrics import Floats
from banknote_lab.models.phrases import amount
from banknote_lab.models.task import Task
from banknote_lab.tables.matching.rows import MatchedRows

MAX_REMARKS = 3
"""A file in the wrong units would otherwise get a remark for every cell."""
FAR_OUT = 0.5
"""A value is far out once it lies this many training ranges beyond the training range."""
OPEN_SWING = 0.25
"""An answer is open if stand-ins change it, and move a probability by more than this."""

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]


class Withheld(IntEnum):
    """Why a row has no verdict. A higher cause takes the place of a lower."""

    NO = 0
    OPEN = 1
    UNFAMILIAR = 2
    EMPTY = 3
    CONFLICT = 4


CAUSES = {
    Withheld.OPEN: "whose unknown values leave the answer open",
    Withheld.UNFAMILIAR: "unlike the training data",
    Withheld.EMPTY: "with no values",
    Withheld.CONFLICT: "written otherwise than in the training file",
}


class Remarks:
    """The first few things to be said of each row of a block."""

    def __init__(self, rows: int) -> None:
        self._texts = np.full(rows, "", dtype=object)
        self._counts = np.zeros(rows, int)

    def __len__(self) -> int:
        return len(self._texts)

    def with_room(self, rows: Places) -> Mask:
        """Count one more remark on each of these rows, and tell which will show it."""
        self._counts[rows] += 1
        return self._counts[rows] <= MAX_REMARKS

    def add(self, rows: Places, texts: Iterable[str] | str) -> None:
        earlier = self._texts[rows]
        added = texts if isinstance(texts, str) else np.array(list(texts), object)
        self._texts[rows] = np.where(earlier == "", "", earlier + "; ") + added

    def finished(self, causes: NDArray[np.int8], noun: str) -> pd.Series:
        more = np.flatnonzero(self._counts > MAX_REMARKS)
        self.add(more, (f"and {count - MAX_REMARKS} more" for count in self._counts[more]))
        self.add(np.flatnonzero(causes == Withheld.OPEN), "no verdict: that leaves the answer open")
        texts, unfamiliar = self._texts, causes == Withheld.UNFAMILIAR
        texts[unfamiliar] = f"unlike any {noun} the model has seen: " + texts[unfamiliar]
        texts[causes == Withheld.EMPTY] = "no verdict: all its values are missing or unknown"
        return pd.Series(texts, dtype="str")


def far_out(encoder: Encoder, values: Values, remarks: Remarks) -> Mask:
    found = np.zeros(len(values), bool)
    for feature, column in zip(encoder.inputs, values.T, strict=True):
        # A feature that never varied in training has no range to judge by.
        if isinstance(feature, NumberInput) and feature.high > feature.low:
            reach = FAR_OUT * (feature.high - feature.low)
            rows = np.flatnonzero((column < feature.low - reach) | (column > feature.high + reach))
            if len(rows):
                found[rows] = True
                rows = rows[remarks.with_room(rows)]
                span = f"{amount(feature.low)} to {amount(feature.high)}"
                remarks.add(
                    rows,
                    (
                        f"{feature.name} is {amount(value)}, far outside the training range, {span}"
                        for value in column[rows].tolist()
                    ),
                )
    return found


def unfamiliar(
    encoder: Encoder, familiarity: Familiarity | None, values: Values, remarks: Remarks, noun: str
) -> Mask:
    """The rows with a value that is far out, or with numbers that are so together."""
    found = far_out(encoder, values, remarks)
    if familiarity:
        others = np.flatnonzero(~found)
        strangers, culprits = familiarity.strangers(values[:, encoder.numeric][others])
        rows, names = others[strangers], np.array(encoder.names, object)[encoder.numeric]
        room = remarks.with_room(rows)
        pairs = (" and ".join(names[np.sort(pair)]) for pair in culprits[room])
        remarks.add(
            rows[room], (f"no training {noun} comes near its {it} taken together" for it in pairs)
        )
        found[rows] = True
    return found


def left_open(task: Task, tried: Floats, unknown: Mask) -> Mask:
    """`tried` is rows × draws × classes. Stand-ins cannot make up for most of a row."""
    answers = task.decide(tried)
    disagree = (answers != answers[:, :1]).any(axis=1)
    swing = np.ptp(tried, axis=1).max(axis=1)
    return (disagree & (swing > OPEN_SWING)) | (3 * unknown.sum(axis=1) > 2 * unknown.shape[1])


def empty(encoder: Encoder, values: Values) -> Mask:
    blank = np.ones(len(values), bool)
    for feature, column in zip(encoder.inputs, values.T, strict=True):
        blank &= feature.is_blank(column)
        if not blank.any():
            break
    return blank


def _within(texts: pd.Series, block: slice) -> tuple[Places, NDArray[np.object_]]:
    """Of texts indexed by row, those of the block, and their places in it."""
    part = texts.iloc[slice(*texts.index.searchsorted([block.start, block.stop]))]
    return part.index.to_numpy(np.intp) - block.start, part.to_numpy(object)


def conflicts(matched: MatchedRows, block: slice, remarks: Remarks) -> Mask:
    """The rows with a number that cannot be read as the training file's were."""
    found = np.zeros(len(remarks), bool)
    for clauses in matched.conflicts.values():
        rows, texts = _within(clauses, block)
        room = remarks.with_room(rows)
        remarks.add(rows[room], texts[room])
        found[rows] = True
    return found


def name_unknown_values(
    encoder: Encoder, values: Values, matched: MatchedRows, block: slice, remarks: Remarks
) -> None:
    """A gap of a kind that the network has learned from is ordinary, and gets no remark."""
    for feature, unknown in zip(encoder.inputs, encoder.unknown(values).T, strict=True):
        name, fault = feature.name, "not a number"
        rows, texts = np.empty(0, np.intp), np.empty(0, object)
        if name in matched.unreadable:
            rows, texts = _within(matched.unreadable[name], block)
        elif feature.kind == "category" and unknown.any():
            cells, fault = matched.features[name].array[block], "a category not seen in training"
            rows = np.flatnonzero(unknown & ~cells.isna())
            texts = np.asarray(cells[rows], object)
        if len(rows):
            room = remarks.with_room(rows)
            remarks.add(rows[room], (f"{name} is “{text:.40}”, {fault}" for text in texts[room]))
            unknown[rows] = False
        if name in matched.conflicts:
            unknown[_within(matched.conflicts[name], block)[0]] = False
        if len(rows := np.flatnonzero(unknown)):
            remarks.add(rows[remarks.with_room(rows)], f"{name} is missing")
