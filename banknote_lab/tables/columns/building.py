"""From a table to a `Dataset`: one label, two classes and the columns worth learning from."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MAX_CATEGORIES, MIN_CLASS_ROWS, MIN_ROWS
from banknote_lab.tables.bundled import BUNDLED
from banknote_lab.tables.cells import category_key, name_key
from banknote_lab.tables.columns.banknotes import IS_FORGED, Copy, recognise
from banknote_lab.tables.columns.labels import (
    GUESSES,
    Classes,
    class_names,
    find_label,
    label_needed,
    pick_positive,
    rank_labels,
    read_classes,
    why_not_label,
)
from banknote_lab.tables.columns.notes import column_notes, respellings
from banknote_lab.tables.columns.roles import Profile
from banknote_lab.tables.dataset import ColumnRole, Dataset, Role
from banknote_lab.tables.files.budget import reserve_encoding, reserve_reading
from banknote_lab.tables.files.table import Table, unique_names
from banknote_lab.tables.phrases import count, on_lines, quote, quoted
from banknote_lab.tables.schema import Feature, Label, Schema

_CHOICES: dict[str, Role] = {"number": "number", "category": "category", "ignore": "ignore"}


def _profiles(frame: pd.DataFrame, table: Table) -> list[Profile]:
    return [
        Profile(cells, position, table.layout.decimal, table.layout.header is not False)
        for position, (_, cells) in enumerate(frame.items())
    ]


def _header(name: str, table: Table) -> str | None:
    if name in table.frame.columns:
        return name
    return next((header for header in table.frame if name_key(header) == name_key(name)), None)


def _chosen_roles(roles: Mapping[str, str], table: Table) -> dict[str, Role]:
    chosen = {}
    for name, role in roles.items():
        if (header := _header(name, table)) is None:
            raise InputError(f"There is no column {quote(name)} to give a role to.")
        if role not in _CHOICES:
            raise InputError(f"The role of {quote(name)} must be number, category or ignore.")
        chosen[header] = _CHOICES[role]
    return chosen


def _label(
    table: Table, columns: list[Profile], wanted: str | None, copy: Copy | None
) -> tuple[Classes, str]:
    if wanted is None:
        ranked = rank_labels(columns)
        known = [classes for classes in ranked if copy and copy.forged_value(classes)]
        return (
            (known[0], "it holds the banknotes' classes") if known else find_label(ranked, columns)
        )
    header = _header(wanted, table)
    column = next((column for column in columns if column.header == header), None)
    problem = f"There is no column {quote(wanted)}."
    if column:
        classes = read_classes(column)
        problem = why_not_label(column, classes)
        if classes and not problem:
            return classes, "your choice"
    raise label_needed(problem, rank_labels(columns), columns)


def _check_table(table: Table) -> None:
    rows, width = table.frame.shape
    if width < 2:
        raise InputError(
            "The file has only one column, but training needs a label and something to learn it "
            "from. Check that the values are in separate columns, and check the separator."
        )
    if rows < MIN_ROWS:
        raise InputError(f"The file has only {count(rows, 'row')}, but training needs {MIN_ROWS}.")


def _check_classes(labels: pd.Series) -> None:
    if len(labels) < MIN_ROWS:
        raise InputError(f"Only {len(labels)} rows have a label, but training needs {MIN_ROWS}.")
    for name, rows in labels.value_counts().items():
        if rows < MIN_CLASS_ROWS:
            raise InputError(
                f"The class {quote(name)} has only {count(rows, 'row')}, but training needs "
                f"{MIN_CLASS_ROWS} of each. Add rows, or choose another label or positive class."
            )


def _read_label(
    classes: Classes, wanted: str | None, forged: str | None, notes: list[str]
) -> tuple[Label, pd.Series]:
    """What to remember of the label, and the class of each row that has one."""
    header = classes.column.header
    if (
        forged
        and wanted is not None
        and category_key(str(wanted)) in IS_FORGED.keys() - classes.keys
    ):
        is_forged = IS_FORGED[category_key(wanted)]
        wanted = next(value for value in classes.sizes if (value == forged) == is_forged)
    positive = pick_positive(classes, wanted, forged)
    rest = tuple(value for value in classes.values.categories if value != positive)
    names = class_names(classes, positive)
    if forged:
        genuine_name, forged_name = BUNDLED["banknotes"].classes
        names = (genuine_name, forged_name) if positive == forged else (forged_name, genuine_name)
        notes.append(
            f"The rows are those of the UCI banknote table, so {quote(rest[0])} in "
            f"{quote(header)} is shown as {names[0]} and {quote(positive)} as {names[1]}."
        )
    elif len(rest) > 1:
        notes.append(f"{quote(positive)} is told from the other classes together: {quoted(rest)}.")
    codes = classes.values.codes[classes.values.codes >= 0]
    is_positive = codes == classes.values.categories.get_loc(positive)
    label = Label(
        name=header,
        header=header,
        position=classes.column.position,
        values=(rest, (positive,)),
        genuine_is_positive=forged not in (None, positive),
    )
    return label, pd.Series(
        pd.Categorical.from_codes(is_positive.view(np.int8), names), name=header
    )


def _role(column: Profile, chosen: Role | None) -> ColumnRole:
    if chosen is None:
        return ColumnRole(column.header, *column.role)
    if chosen != "ignore" and pd.isna(_values(column, chosen)).all():
        raise InputError(
            f"{quote(column.header)} holds no {'numbers' if chosen == 'number' else 'values'}. "
            "Give it another role."
        )
    return ColumnRole(column.header, chosen, "your choice")


def _values(column: Profile, role: Role) -> np.ndarray | pd.Categorical:
    return column.numbers.values if role == "number" else column.categories.values


def _known_values(column: Profile, role: Role) -> tuple[str, ...]:
    if role == "category":
        sizes = column.categories.values.value_counts().nlargest(MAX_CATEGORIES)
        return tuple(sorted(sizes.index))
    values = column.numbers.values
    is_flag = all((np.isin(part, (0, 1)) | np.isnan(part)).all() for part in (values[:100], values))
    return ("0", "1") if is_flag else ()


def _left_out(roles: list[ColumnRole]) -> list[str]:
    by_reason = defaultdict(list)
    for role in roles:
        if role.role == "ignore":
            by_reason[role.reason].append(role.header)
    return [f"Left out {quoted(headers)}: {reason}." for reason, headers in by_reason.items()]


def _features(
    columns: list[Profile], roles: list[ColumnRole], real_names: dict[str, str]
) -> tuple[Feature, ...]:
    """The banknotes' features come first, in their usual order and under their real names."""
    order = {header: place for place, header in enumerate(real_names)}
    kept = [column for column in columns if roles[column.position].role in ("number", "category")]
    if not kept:
        raise InputError(
            f"No column is left to learn from. {' '.join(_left_out(roles))} "
            "Add one, or give one the role of number or category."
        )
    kept.sort(key=lambda column: order.get(column.header, len(order)))
    names = unique_names([real_names.get(column.header, column.header) for column in kept])
    return tuple(
        Feature(
            name=name,
            header=column.header,
            position=column.position,
            kind="number" if roles[column.position].role == "number" else "category",
            na_is_category=roles[column.position].role == "category" and column.na_is_category,
            blank_is_category=roles[column.position].role == "category"
            and column.blank_is_category,
            values=_known_values(column, roles[column.position].role),
        )
        for name, column in zip(names, kept, strict=True)
    )


def _build(
    table: Table, wanted: str | None, positive: str | None, chosen: dict[str, Role]
) -> Dataset:
    frame, lines, notes = table.frame, table.lines, list(table.notes)
    if table.unsplit.any():
        frame, lines = frame[~table.unsplit], lines[~table.unsplit]
    columns = _profiles(frame, table)
    copy = recognise(columns)
    undecided = [c for c in columns if wanted is not None or c.header not in chosen]
    classes, reason = _label(table, undecided, wanted, copy)
    if reason in GUESSES:
        notes.append(f"Took {quote(classes.column.header)} as the label: {reason}.")
    forged = copy.forged_value(classes) if copy else None
    label, labels = _read_label(classes, positive, forged, notes)
    if copy and forged != copy.usual_forged_value(classes):
        notes.append(
            f"{quote(label.header)} calls those notes forged that the bundled table calls genuine, "
            "and the other way round. The file was believed: check that it means what it says."
        )
    _check_classes(labels)
    if len(merged := np.flatnonzero(classes.merged)):
        spelt = respellings(classes.column.cells, merged, classes.values[merged[0]], lines)
        notes.append(f"{quote(label.header)} {spelt}.")
    if (unlabelled := classes.values.codes < 0).any():
        where = on_lines(lines[unlabelled])
        notes.append(f"Left out {count(unlabelled.sum(), 'row')} without a label ({where}).")
        columns, lines = _profiles(frame[~unlabelled], table), lines[~unlabelled]

    roles = [
        ColumnRole(column.header, "label", reason)
        if column.position == label.position
        else _role(column, chosen.get(column.header))
        for column in columns
    ]
    kept = _features(columns, roles, copy.names if copy else {})
    features = pd.DataFrame(
        {feature.name: _values(columns[feature.position], feature.kind) for feature in kept},
        copy=False,
    )
    notes += _left_out(roles)
    is_positive = labels.cat.codes.to_numpy() == 1
    notes += column_notes([columns[f.position] for f in kept], features, is_positive, lines)
    schema = Schema(features=kept, label=label, width=len(columns), banknotes=forged is not None)
    return Dataset(features, labels, schema, table.name, notes, roles=tuple(roles))


def build_dataset(
    table: Table,
    label: str | None = None,
    positive: str | None = None,
    roles: Mapping[str, str] | None = None,
) -> Dataset:
    """`label`, `positive` and `roles` overrule what would be found.

    Raises `LabelNeeded` or `PositiveNeeded` where the table alone does not say.
    """
    _check_table(table)
    chosen = _chosen_roles(roles or {}, table)
    rows, width = table.frame.shape
    # A reading of each column, and the working copies of one.
    widest = int(table.frame.memory_usage(deep=True).max())
    with reserve_reading(rows * (10 * width + 64) + 10 * widest):
        dataset = _build(table, label, positive, chosen)
    memory.hold(dataset.features, int(dataset.features.memory_usage(deep=True).sum()) + rows)
    with reserve_encoding(dataset.features):
        return dataset
