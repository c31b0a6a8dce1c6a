"""Notes on the columns that are kept: what was changed in them, and what looks wrong."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.hosting.limits import MAX_CATEGORIES
from banknote_lab.tables.cells import BLANK, cell_text
from banknote_lab.tables.columns.roles import MAYBE_ID, Profile
from banknote_lab.tables.phrases import count, on_lines, quote, quoted

_MOST_OF_A_KIND = 8
_DAMAGE_JUMP = 15

Finding = tuple[str, str]
"""What kind of thing was found, and what to say about it."""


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


def _gives_away(feature: pd.Series, positive: NDArray[np.bool_]) -> bool:
    """Whether one cut, or the categories alone, part the classes without a mistake."""
    if feature.count() < len(feature) / 2:
        return False
    if isinstance(feature.dtype, pd.CategoricalDtype):
        codes = feature.cat.codes.to_numpy()
        one, other = (set(pd.unique(codes[rows])) - {-1} for rows in (positive, ~positive))
        return bool(one and other) and not one & other
    # Nearly every column shows in a few rows that its classes overlap.
    for step in (len(feature) // 500 | 1, 1):
        values, side = feature.to_numpy()[::step], positive[::step]
        one, other = values[side & ~np.isnan(values)], values[~side & ~np.isnan(values)]
        if len(one) and len(other) and one.max() >= other.min() and other.max() >= one.min():
            return False
    return bool(len(one) and len(other))


def respellings(
    cells: pd.Series, rows: NDArray[np.intp], read: object, lines: NDArray[np.int64]
) -> str:
    """`read` is what the first of the rows was read as."""
    spelt, taken = quote(cell_text(cells.iloc[rows[0]])), quote(cell_text(read))
    example = f"{spelt} was read as {taken}" if spelt != taken else f"the point in {spelt} was kept"
    return f"has {count(len(rows), 'value')} spelt another way ({on_lines(lines[rows])}): {example}"


def _findings(
    column: Profile, feature: pd.Series, positive: NDArray[np.bool_], lines: NDArray[np.int64]
) -> Iterator[Finding]:
    gaps = feature.isna().to_numpy().copy()
    if isinstance(feature.dtype, pd.CategoricalDtype):
        changed = np.flatnonzero(column.categories.merged)
        if (kinds := len(feature.cat.categories)) > MAX_CATEGORIES:
            yield "many categories", f"has {kinds:,} categories, of which the rarer are pooled"
        if column.blank_is_category:
            yield (
                "blanks that count as a category",
                (
                    f"is blank in {count(column.blanks.sum(), 'row')} "
                    f"({on_lines(lines[column.blanks])}), which count as the category {BLANK}"
                ),
            )
    else:
        if column.role[1] == MAYBE_ID:
            yield "what may be an ID", "was kept, but may be an ID. If it is one, leave it out"
        changed, strays = column.numbers.respelled, column.numbers.unreadable
        gaps[strays] = False
        if len(strays):
            texts = [cell_text(cell) for cell in column.cells.iloc[strays[:100]].unique()]
            yield (
                "unreadable values",
                (
                    f"has {count(len(strays), 'value')} that cannot be read as a number, such "
                    f"as {quoted(texts[:3])}, treated as missing ({on_lines(lines[strays])})"
                ),
            )
        damaged, usual = _damaged(feature.to_numpy())
        if len(damaged):
            yield (
                "values that look damaged",
                (
                    f"has {count(len(damaged), 'value')} that may be damaged, such as "
                    f"{feature.iloc[damaged[0]]:.10g} among values of about {usual:.2g} in size "
                    f"({on_lines(lines[damaged])}). Nothing was changed: check for a lost decimal "
                    "mark or a code for missing"
                ),
            )
    if len(changed):
        yield "other spellings", respellings(column.cells, changed, feature.iloc[changed[0]], lines)
    if gaps.any():
        yield (
            "missing values",
            (
                f"has {count(gaps.sum(), 'missing value')} ({on_lines(lines[gaps])}), "
                "to be filled in from the training rows"
            ),
        )
    if _gives_away(feature, positive):
        yield (
            "a perfect prediction of the label",
            (
                "alone predicts the label perfectly. If it is known only once the answer is, "
                "leave it out"
            ),
        )


def column_notes(
    columns: list[Profile],
    features: pd.DataFrame,
    positive: NDArray[np.bool_],
    lines: NDArray[np.int64],
) -> list[str]:
    """One note for each finding, until a kind has so many that the rest are only named."""
    notes = []
    found: defaultdict[str, list[str]] = defaultdict(list)
    for column, (name, feature) in zip(columns, features.items(), strict=True):
        for kind, finding in _findings(column, feature, positive, lines):
            found[kind].append(str(name))
            if len(found[kind]) <= _MOST_OF_A_KIND:
                notes.append(f"{quote(name)} {finding}.")
    for kind, names in found.items():
        if rest := names[_MOST_OF_A_KIND:]:
            notes.append(f"Also found {kind} in {count(len(rest), 'more column')}: {quoted(rest)}.")
    return notes
