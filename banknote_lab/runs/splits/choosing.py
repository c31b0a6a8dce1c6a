"""Choosing the split whose score will hold on new rows, and saying why."""

from collections.abc import Iterator

import numpy as np

from banknote_lab.errors import InputError
from banknote_lab.runs.splits.dividing import Division, SplitPlan, Unworkable, divide
from banknote_lab.runs.splits.parts import Rows, Split
from banknote_lab.runs.splits.relations import Relations, relations_of
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.phrases import count, quote


def split_rows(dataset: Dataset, settings: Settings) -> Split:
    """Raises `InputError` if the split that is asked for cannot work, or `DateOrderNeeded`."""
    plan, division, reason = _choose(dataset, settings)
    resolved = {"split": plan.kind, "split_column": plan.column, "date_order": division.date_order}
    if dataset.test_from is None:
        train, test, kind, groups = division.train, division.test, plan.kind, division.groups
        sentence = f"Tested on {division.tested_on}{reason}."
    else:
        # The table's own split is not made, but training holds rows out in the same way.
        train, test = np.split(np.arange(len(dataset.codes), dtype=np.int32), [dataset.test_from])
        kind = "file"
        groups, remark = _test_file_groups(dataset, plan.column if plan.kind == "group" else None)
        sentence = f"Tested on the {count(len(test), 'row')} of a separate test file{remark}."
    splitter = division.splitter.subset(train)
    return Split(train, test, kind, plan.column, sentence, groups, splitter, resolved)


def _choose(dataset: Dataset, settings: Settings) -> tuple[SplitPlan, Division, str]:
    """The first plan that works, and the words that say why it was taken."""
    relations = relations_of(dataset)
    if settings.split != "auto" or settings.split_column is not None:
        plans = _asked_plans(relations, settings)
    else:
        plans = iter([SplitPlan("random")]) if dataset.bundled else _safe_plans(relations)
    setback = ""
    for plan in plans:
        try:
            division = divide(plan, relations, settings)
        except Unworkable as problem:
            setback = setback or f"{plan} cannot work: {problem}"
            continue
        if setback:
            return plan, division, f", which may flatter the score, but {setback}"
        return plan, division, plan.reason
    raise InputError(f"{setback[0].upper()}{setback[1:]}. Choose another column or kind of split.")


def _safe_plans(relations: Relations) -> Iterator[SplitPlan]:
    """Best first. Each is looked for only once those before it have failed."""
    ids, dates = relations.repeating_ids, relations.event_dates
    # Where an ID says nothing of the class but the date does, only a split in time stops the leak.
    time_first = [] if not ids or any(ids.values()) else dates
    yield from (_time_plan(date) for date in time_first if relations.order_matters(date, True))
    yield from map(_id_plan, ids)
    yield from (_time_plan(date) for date in dates if relations.order_matters(date, False))
    yield from map(_owner_plan, relations.owners)
    if relations.copies is not None:
        yield _COPIES
    elif read := [date for date in dates if relations.has_order(date)]:
        yield SplitPlan("random", None, f", since the rows do not change with {quote(read[0])}")
        return
    yield SplitPlan("random", None, ", since no ID, copying or date was found to tie rows together")


def _asked_plans(relations: Relations, settings: Settings) -> Iterator[SplitPlan]:
    kind, column = settings.split, settings.split_column
    if kind == "random":
        return iter([SplitPlan("random")])
    if column is not None:
        if kind == "time" or (kind == "auto" and column in relations.dates):
            return iter([SplitPlan("time", column, f", going by {quote(column)}")])
        return iter([SplitPlan("group", column, f", going by {quote(column)}")])
    if kind == "time":
        plans = [
            SplitPlan("time", date, f", going by {quote(date)}") for date in relations.event_dates
        ]
    else:
        plans = [
            *map(_id_plan, relations.repeating_ids),
            *map(_owner_plan, relations.owners),
            *[_COPIES] * (relations.copies is not None),
        ]
    if not plans:
        missing = "date column" if kind == "time" else "ID that repeats and no copies"
        raise InputError(f"The table has no {missing}. Name the column for a split by {kind}.")
    return iter(plans)


def _id_plan(column: str) -> SplitPlan:
    return SplitPlan("group", column, f", since {quote(column)} repeats")


def _owner_plan(column: str) -> SplitPlan:
    return SplitPlan("group", column, f", since rows with one {quote(column)} share their class")


def _time_plan(column: str) -> SplitPlan:
    return SplitPlan("time", column, f", since the rows change with {quote(column)}")


_COPIES = SplitPlan("group", None, ", not even as copies, since the table repeats rows")


def _test_file_groups(dataset: Dataset, column: str | None) -> tuple[Rows | None, str]:
    """The groups of the table and its test file together, and what to say if the two overlap."""
    relations = relations_of(dataset, with_test_file=True)
    groups = relations.copies if column is None else relations.groups(column)
    seen, shared = relations.repeated_in_test_file, "all their values"
    if column is not None and not seen:
        trained, tested = np.split(relations.values(column), [dataset.test_from or 0])
        seen, shared = int(np.isin(tested, trained[trained >= 0]).sum()), f"their {quote(column)}"
    remark = f", though {seen:,} share {shared} with a training row, which may flatter the score"
    return groups, remark if seen else ""
