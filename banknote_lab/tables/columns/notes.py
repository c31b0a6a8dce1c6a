"""Notes on the columns that are kept: what was changed in them, and what looks wrong."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.hosting.limits import MAX_CATEGORIES
from banknote_lab.tables.cells import BLANK, cell_text
from banknote_lab.tables.columns.profile import Profile
from banknote_lab.tables.phrases import count, on_lines, quote, quoted, rounded

_MOST_OF_A_KIND = 8
_DAMAGE_JUMP = 15

Observation = tuple[str, str]
"""What kind of thing was seen in a column, and what to say about it."""


def _damaged(values: NDArray[np.float64]) -> tuple[NDArray[np.intp], float]:
    """Rows far beyond all the others, and the usual size. A long tail has no such jump."""
    sizes = np.abs(values)
    sample = sizes[:: len(sizes) // 2_000 | 1]
    sample = sample[sample > 0]
    usual = float(np.median(sample)) if len(sample) >= 10 else np.inf
    if np.fmax.reduce(sizes) / _DAMAGE_JUMP > usual:
        upper = np.sort(sizes[sizes >= np.quantile(sample, 0.6, method="lower")])
        if len(jumps := np.flatnonzero(upper[1:] / _DAMAGE_JUMP > upper[:-1])):
            return np.flatnonzero(sizes > upper[jumps[0]]), usual
    return np.arange(0), usual


def _gives_away(feature: pd.Series, codes: NDArray[np.int8]) -> bool:
    """Whether a few cuts, or the categories alone, part the classes without a mistake."""
    if feature.count() < len(feature) / 2:
        return False
    is_category = isinstance(feature.dtype, pd.CategoricalDtype)
    cells = (feature.cat.codes if is_category else feature).to_numpy()
    # Nearly every column shows in a few rows that its classes overlap.
    for step in (len(feature) // 500 | 1, 1):
        values, classes = cells[::step], codes[::step]
        filled = values >= 0 if is_category else ~np.isnan(values)
        order = np.argsort(values[filled], kind="stable")
        values, classes = values[filled][order], classes[filled][order]
        changes = classes[1:] != classes[:-1]
        if (changes & (values[1:] == values[:-1])).any():
            return False
        if not is_category and changes.sum() >= max(len(np.unique(classes)), 1):
            return False
    return bool(changes.any())


def respellings(
    cells: pd.Series, rows: NDArray[np.intp], read: object, lines: NDArray[np.int64]
) -> str:
    """`read` is what the first of the rows was read as."""
    spelt, taken = quote(cell_text(cells.iloc[rows[0]])), quote(cell_text(read))
    example = f"{spelt} was read as {taken}" if spelt != taken else f"the point in {spelt} was kept"
    return f"has {count(len(rows), 'value')} spelt another way ({on_lines(lines[rows])}): {example}"


def _of_categories(
    column: Profile, feature: pd.Series, lines: NDArray[np.int64]
) -> Iterator[Observation]:
    if (kinds := len(feature.cat.categories)) > MAX_CATEGORIES:
        yield "many categories", f"has {kinds:,} categories, and the rarer share one input"
    if column.blank_is_category:
        blanks = f"{count(column.blanks.sum(), 'row')} ({on_lines(lines[column.blanks])})"
        yield "telling blanks", f"is blank in {blanks}, which count as the category {BLANK}"
    if len(rows := np.flatnonzero(column.categories.merged)):
        yield "other spellings", respellings(column.cells, rows, feature.iloc[rows[0]], lines)


def _of_numbers(
    column: Profile, feature: pd.Series, lines: NDArray[np.int64]
) -> Iterator[Observation]:
    if len(strays := column.numbers.unreadable):
        texts = [cell_text(cell) for cell in column.cells.iloc[strays[:100]].unique()]
        said = (
            f"has {count(len(strays), 'value')} that cannot be read as a number, such "
            f"as {quoted(texts[:3])}, treated as missing ({on_lines(lines[strays])})"
        )
        yield "unreadable values", said
    damaged, usual = _damaged(feature.to_numpy())
    if len(damaged):
        example = quote(cell_text(column.cells.iloc[damaged[0]]))
        said = (
            f"has {count(len(damaged), 'value')} that may be damaged, such as "
            f"{example} among values of about {rounded(usual, 2)} in "
            f"size ({on_lines(lines[damaged])}). Nothing was changed: check for a lost decimal "
            "mark or a code for missing"
        )
        yield "values that look damaged", said
    if len(rows := column.numbers.respelled):
        yield "other spellings", respellings(column.cells, rows, feature.iloc[rows[0]], lines)


def _observe(
    column: Profile, feature: pd.Series, codes: NDArray[np.int8], lines: NDArray[np.int64]
) -> Iterator[Observation]:
    gaps = feature.isna().to_numpy().copy()
    if isinstance(feature.dtype, pd.CategoricalDtype):
        yield from _of_categories(column, feature, lines)
    else:
        yield from _of_numbers(column, feature, lines)
        gaps[column.numbers.unreadable] = False
    if gaps.any():
        yield (
            "missing values",
            f"has {count(gaps.sum(), 'missing value')} ({on_lines(lines[gaps])})",
        )
    if _gives_away(feature, codes):
        advice = "If it is known only once the answer is, leave it out"
        yield "a perfect prediction of the label", f"alone predicts the label perfectly. {advice}"


def column_notes(
    columns: list[Profile],
    features: pd.DataFrame,
    codes: NDArray[np.int8],
    lines: NDArray[np.int64],
) -> list[str]:
    """One note for each observation, until a kind has so many that the rest are only named."""
    notes = []
    found: defaultdict[str, list[str]] = defaultdict(list)
    for column, (name, feature) in zip(columns, features.items(), strict=True):
        for kind, said in _observe(column, feature, codes, lines):
            found[kind].append(str(name))
            if len(found[kind]) <= _MOST_OF_A_KIND:
                notes.append(f"{quote(name)} {said}.")
    for kind, names in found.items():
        if rest := names[_MOST_OF_A_KIND:]:
            notes.append(f"Also found {kind} in {count(len(rest), 'more column')}: {quoted(rest)}.")
    return notes
