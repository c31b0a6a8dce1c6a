"""Carrying out one kind of split, or saying why it cannot work."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.runs.splits.parts import Kind, Rows
from banknote_lab.runs.splits.relations import FEWEST_GROUPS, Relations
from banknote_lab.runs.splits.shuffling import FEWEST_TO_LEARN, shuffled_split
from banknote_lab.runs.splits.times import DateOrderNeeded, ambiguous_date
from banknote_lab.settings import Settings
from banknote_lab.tables.cells import cell_text, name_words
from banknote_lab.tables.phrases import clip, count, quote
from nn.splitting import Splitter

_MOST_GAPS = 0.1
"""A few gaps are no reason to let all other rows leak."""
_OWNERS = {"patient", "subject", "participant", "student", "employee", "customer", "client", "user"}
_OWNERS |= {"speaker", "player", "household", "site", "hospital", "school", "store", "device"}


class Unworkable(InputError):
    """The message is the end of a sentence."""


@dataclass(frozen=True)
class SplitPlan:
    kind: Kind
    column: str | None = None
    reason: str = ""

    def __str__(self) -> str:
        if self.column is None:
            return "keeping copies together"
        return f"a split by {quote(self.column)}"


@dataclass(frozen=True, eq=False)
class Division:
    train: Rows
    test: Rows
    splitter: Splitter
    """Over all the rows."""
    tested_on: str
    groups: Rows | None = None
    date_order: str = "auto"


def divide(plan: SplitPlan, relations: Relations, settings: Settings) -> Division:
    if plan.kind == "time" and plan.column is not None:
        return _by_time(plan.column, relations, settings)
    if plan.kind == "group":
        return _by_group(plan.column, relations, settings)
    train, test = shuffled_split(relations.codes, settings)
    if short := _short_class(relations, train):
        raise InputError(f"This split leaves {short}. Stratify it, or lower the test share.")
    tested_on = f"{count(len(test), 'row')} picked at random"
    return Division(train, test, Splitter(relations.codes), tested_on)


def _by_group(column: str | None, relations: Relations, settings: Settings) -> Division:
    groups = relations.copies if column is None else relations.groups(column)
    assert groups is not None
    if column is not None:
        _check_gaps(relations.values(column), "value")
    if (found := np.count_nonzero(np.bincount(groups))) < FEWEST_GROUPS:
        raise Unworkable(
            f"it gives only {count(int(found), 'group')}, and {FEWEST_GROUPS} are needed"
        )
    # As in the random split, it makes no difference which class is called positive.
    codes = relations.codes
    strata = np.unique(codes, return_index=True)[1][codes] if settings.stratify else 0 * codes
    train, test = _hold_out(Splitter(strata, groups), relations, settings)
    if column is None:
        tested_on = f"{count(len(test), 'row')} that training never saw"
    else:
        values = relations.values(column)[test]
        noun = next((word for word in name_words(column) if word in _OWNERS), "group")
        tested = count(len(np.unique(values[values >= 0])), noun)
        gaps = int((values < 0).sum())
        rows = count(len(test), "row") + f", {gaps:,} of them with a gap in that column" * (
            gaps > 0
        )
        tested_on = f"{tested} that training never saw ({rows})"
    return Division(train, test, Splitter(codes, groups), tested_on, groups)


def _by_time(column: str, relations: Relations, settings: Settings) -> Division:
    cells, readings = relations.cells(column), relations.times(column)
    date_order = "auto" if "auto" in readings else settings.date_order
    if date_order not in readings:
        raise DateOrderNeeded(column, ambiguous_date(cells))
    times = readings[date_order]
    _check_gaps(times, "date that can be read")
    if times.max() < 1:
        raise Unworkable("all rows have the same time")
    splitter = Splitter(relations.codes, relations.copies, times)
    train, test = _hold_out(splitter, relations, settings)

    first = test[times[test].argmin()]
    asides = {
        "without a date went to training": int((times < 0).sum()),
        "left out for repeating an earlier one": len(times) - len(train) - len(test),
    }
    aside = "; ".join(f"{count(rows, 'row')} {fate}" for fate, rows in asides.items() if rows)
    start = clip(cell_text(cells.iloc[first])).removesuffix(" 00:00:00")
    tested_on = f"the latest {count(len(test), 'row')}, from {start} on" + f" ({aside})" * bool(
        aside
    )
    # Neighbours in time err together, so an interval counts stretches of time as its groups.
    sizes = np.bincount(times + 1)
    before = (np.cumsum(sizes) - sizes)[times + 1]
    stretches = (before - before[first]) // math.isqrt(len(test))
    groups = (stretches - stretches.min()).astype(np.int32)
    within = Splitter(
        relations.codes, relations.copies, _with_early_classes(times, relations, train)
    )
    return Division(train, test, within, tested_on, groups, date_order)


def _with_early_classes(times: Rows, relations: Relations, train: Rows) -> Rows:
    """The times, with the first row of a class that appears late counted as undated.

    Training holds out only rows that come after some of every class. A late class would leave it
    a handful to stop by, and no folds.
    """
    firsts = pd.Series(times[train], train).groupby(relations.codes[train]).idxmin().to_numpy()
    times = times.copy()
    times[firsts[times[firsts] >= np.median(times[train])]] = -1
    return times


def _check_gaps(values: Rows, what: str) -> None:
    if (gaps := int((values < 0).sum())) > _MOST_GAPS * len(values):
        raise Unworkable(f"{gaps:,} of {len(values):,} rows have no {what} there")


def _hold_out(splitter: Splitter, relations: Relations, settings: Settings) -> tuple[Rows, Rows]:
    train, test = (
        rows.astype(np.int32)
        for rows in splitter.hold_out(settings.test_share, settings.split_seed)
    )
    tested = np.unique(relations.codes[test])
    if len(tested) == 1:
        raise Unworkable(f"all test rows would be {quote(relations.classes[tested[0]])}")
    if len(test) < settings.test_share * len(splitter) / 10:
        raise Unworkable("too few rows are left to test on once training has every class")
    if short := _short_class(relations, train):
        raise Unworkable(f"it leaves {short}")
    return train, test


def _short_class(relations: Relations, train: Rows) -> str | None:
    kept = np.bincount(relations.codes[train], minlength=len(relations.classes))
    if kept.min() >= FEWEST_TO_LEARN:
        return None
    return f"{count(int(kept.min()), 'training row')} of {relations.classes[kept.argmin()]}"
