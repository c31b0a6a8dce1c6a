"""From the label's column to each row's class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting.limits import MIN_CLASS_ROWS, MIN_ROWS
from banknote_lab.tables.cells import cell_text
from banknote_lab.tables.columns.classes import Classes, find_class, in_order, usual_positive
from banknote_lab.tables.columns.notes import respellings
from banknote_lab.tables.phrases import count, listed, on_lines, quote, quoted

Spellings = tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False)
class Labelling:
    classes: Classes
    spellings: Spellings
    """The column's values that make up each class. Of two classes, the negative comes first."""
    names: tuple[str, ...]

    def labels(self) -> pd.Series:
        """Each row's class, or a gap if the row is left out."""
        values = self.classes.values
        place = {value: code for code, group in enumerate(self.spellings) for value in group}
        codes = np.array([*(place.get(value, -1) for value in values.categories), -1], np.int8)
        labels = pd.Categorical.from_codes(codes[values.codes], self.names)
        return pd.Series(labels, name=self.classes.column.header)


def _against_the_rest(classes: Classes, positive: str) -> Labelling:
    rest = tuple(value for value in classes.values.categories if value != positive)
    negative = rest[0] if len(rest) == 1 else f"not {positive}"
    return Labelling(classes, (rest, (positive,)), (negative, positive))


def label_rows(classes: Classes, positive: str | None) -> Labelling:
    """One class against the rest if `positive` names it, or else all that can be split."""
    if positive is not None:
        return _against_the_rest(classes, find_class(classes, positive))
    kept = classes.trainable if len(classes.trainable) > 2 else list(classes.sizes)[:2]
    if len(kept) == 2:
        positive = usual_positive({value: classes.sizes[value] for value in kept})
        names = sorted(kept, key=positive.__eq__)
    else:
        names = in_order(kept)
    return Labelling(classes, tuple((name,) for name in names), tuple(names))


def check_sizes(labels: pd.Series) -> None:
    for name, rows in labels.value_counts().items():
        if rows < MIN_CLASS_ROWS:
            raise InputError(
                f"The class {quote(name)} has only {count(rows, 'row')}, but training needs "
                f"{MIN_CLASS_ROWS} of each. Add rows, or choose another label or positive class."
            )
    if labels.count() < MIN_ROWS:
        raise InputError(
            f"Only {labels.count()} rows have a class to train on, but training needs {MIN_ROWS}."
        )


def label_notes(labelling: Labelling, lines: NDArray[np.int64]) -> list[str]:
    classes, rest, notes = labelling.classes, labelling.spellings[0], []
    header, values = quote(classes.column.header), classes.values

    def with_rows(names: list[str]) -> str:
        return listed([f"{quote(name)} ({count(classes.sizes[name], 'row')})" for name in names])

    if len(rest) > 1:
        positive = quote(labelling.names[1])
        notes.append(f"{positive} is told from the other classes together: {quoted(rest)}.")
    if len(merged := np.flatnonzero(classes.merged)):
        notes.append(
            f"{header} {respellings(classes.column.cells, merged, values[merged[0]], lines)}."
        )
    if (unlabelled := values.codes < 0).any():
        where = on_lines(lines[unlabelled])
        notes.append(f"Left out {count(unlabelled.sum(), 'row')} without a label ({where}).")
        for cell, rows in classes.column.cells[unlabelled].value_counts().items():
            if (word := cell_text(cell).strip()).isalpha() and rows >= MIN_CLASS_ROWS:
                notes.append(f"{quote(word)} counts as no label. If it is a class, rename it.")
    kept = {value for group in labelling.spellings for value in group}
    if small := [value for value in classes.sizes if value not in kept]:
        notes.append(
            f"Left out {with_rows(small)} on {on_lines(lines[values.isin(small)])}: a class needs "
            f"{MIN_CLASS_ROWS} rows to be trained and tested on."
        )
    if len(labelling.names) > 2 and classes.is_binary:
        notes.append(
            f"{header} is nearly two classes, but also has {with_rows(classes.trainable[2:])}. "
            "If those are mistyped, correct them, or choose one class to tell from the rest."
        )
    if len(labelling.names) > 2 and classes.are_many_numbers:
        notes.append(
            f"Each of the {len(labelling.names)} numbers in {header} was taken for a class, in no "
            "order. Only classes can be predicted, so a near miss counts as a miss."
        )
    return notes
