"""Recognising a copy of the banknote table by its values."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from banknote_lab.tables.bundled import BUNDLED, bundled_dataset
from banknote_lab.tables.cells import NO, YES, category_key, name_words
from banknote_lab.tables.columns.classes import Classes
from banknote_lab.tables.columns.labelling import Labelling, label_rows
from banknote_lab.tables.columns.labels import LabelChoice
from banknote_lab.tables.columns.profile import Profile
from banknote_lab.tables.phrases import quote

_SAMPLE_ROWS = 2_000
_COMPARED_ROWS = 300
_MOST_COLUMNS = 20
_DECIMALS = 2  # Copies are often rounded. Four such values still tell any two notes apart.

IS_FORGED = {
    **dict.fromkeys(("genuine", "real", "authentic", "original", "legit", "valid"), False),
    **dict.fromkeys(("forged", "fake", "counterfeit", "forgery", "inauthentic", "fraud"), True),
}
_FILLERS = {"is", "was", "a", "note", "banknote", "bill", "flag"}
_NEGATIONS = {"not", "non"}


def stated_classes(header: str) -> dict[str, bool]:
    """Whether each way to say yes or no means forged, under a name such as `is_genuine`."""
    words = set(name_words(header)) - _FILLERS
    # Any further word may change the sense, as in `real_or_fake` and `real_label`.
    word = " ".join(words - _NEGATIONS).removeprefix("is")
    if word not in IS_FORGED:
        return {}
    forged = IS_FORGED[word] != bool(words & _NEGATIONS)
    return dict.fromkeys(YES, forged) | dict.fromkeys(NO | {"-1"}, not forged)


@dataclass(frozen=True, eq=False)
class Copy:
    names: dict[str, str]
    """The real name under each of the four headers, in the bundled table's order."""
    rows: NDArray[np.intp]
    """Rows that were found in the bundled table."""
    forged: NDArray[np.bool_]
    """The class that each of them has there."""

    def usual_forged_value(self, classes: Classes) -> str | None:
        """What this column calls the bundled table's forgeries, if it holds the notes' classes."""
        codes = classes.values.codes[self.rows]
        if len(classes.sizes) != 2 or (codes < 0).all():
            return None
        agreement = np.mean((codes == self.forged)[codes >= 0])
        if 0.1 < agreement < 0.9:
            return None
        return str(classes.values.categories[int(agreement > 0.5)])

    def forged_value(self, classes: Classes) -> str | None:
        """Sources differ on which class is genuine, so a file that says it in words is believed."""
        usual = self.usual_forged_value(classes)
        meanings = IS_FORGED | stated_classes(classes.column.header)
        said = {meanings.get(category_key(value)): value for value in classes.sizes}
        return said[True] if usual and said.keys() == {False, True} else usual

    def label_among(self, candidates: list[Classes]) -> LabelChoice | None:
        found = next(filter(self.forged_value, candidates), None)
        return LabelChoice(found, "it holds the banknotes' classes") if found else None

    def label_rows(
        self, classes: Classes, positive: str | None, notes: list[str]
    ) -> Labelling | None:
        """The classes as Genuine and Forged, if the column holds them."""
        if (forged := self.forged_value(classes)) is None:
            return None
        (genuine,) = set(classes.sizes) - {forged}
        key = "forged" if positive is None else category_key(str(positive))
        if key in IS_FORGED and (positive is None or key not in classes.keys):
            positive = forged if IS_FORGED[key] else genuine
        labelling = label_rows(classes, positive)
        names = dict(zip((genuine, forged), BUNDLED["banknotes"].classes, strict=True))
        header = quote(classes.column.header)
        notes.append(
            f"The rows are those of the UCI banknote table, so {quote(genuine)} in {header} is "
            f"shown as {names[genuine]} and {quote(forged)} as {names[forged]}."
        )
        if forged != self.usual_forged_value(classes):
            notes.append(
                f"{header} calls those notes forged that the bundled table calls genuine, and the "
                "other way round. The file was believed: check that it means what it says."
            )
        return replace(labelling, names=tuple(names[name] for name in labelling.names))


def _rounded(values: NDArray[np.float64], decimals: int) -> NDArray[np.float64]:
    return values.clip(-1e9, 1e9).round(decimals)


@cache
def _bundled_rows() -> dict[tuple[float, ...], bool]:
    notes = bundled_dataset("banknotes")
    rows = _rounded(notes.features.to_numpy(), _DECIMALS).tolist()
    return dict(zip(map(tuple, rows), (notes.codes == 1).tolist(), strict=True))


def _distinct_roundings(values: NDArray[np.float64]) -> list[set[float]]:
    return [set(_rounded(values, decimals).tolist()) for decimals in (_DECIMALS, 3, 4)]


@cache
def _bundled_columns() -> dict[str, list[set[float]]]:
    features = bundled_dataset("banknotes").features
    return {name: _distinct_roundings(features[name].to_numpy()) for name in features}


def _likeness(one: list[set[float]], other: list[set[float]]) -> int:
    return sum(len(ours & theirs) for ours, theirs in zip(one, other, strict=True))


def recognise(columns: list[Profile]) -> Copy | None:
    """A copy is a table in which most rows, gaps and damage aside, are rows of the bundled one."""
    numeric = [column for column in columns if column.is_numeric and not column.is_whole]
    if not 4 <= len(numeric) <= _MOST_COLUMNS:
        return None
    samples = {column.header: column.numbers.values[:_SAMPLE_ROWS] for column in numeric}
    starts = {
        header: _distinct_roundings(values[:_COMPARED_ROWS]) for header, values in samples.items()
    }
    names = {
        max(starts, key=lambda header: _likeness(starts[header], bundled)): name
        for name, bundled in _bundled_columns().items()
    }
    if len(names) < 4:
        return None
    values = _rounded(np.column_stack([samples[header] for header in names]), _DECIMALS)
    found = [_bundled_rows().get(tuple(row)) for row in values.tolist()]
    rows = np.flatnonzero([forged is not None for forged in found])
    if len(rows) < max(10, 0.5 * (~np.isnan(values).any(axis=1)).sum()):
        return None
    return Copy(names, rows, np.array([found[row] for row in rows]))
