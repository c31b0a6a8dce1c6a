"""From a table to a `Dataset`: one label, its classes and the columns worth learning from."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MIN_ROWS
from banknote_lab.tables.cells import name_key
from banknote_lab.tables.columns.banknotes import Copy, recognise
from banknote_lab.tables.columns.labelling import check_sizes, label_notes, label_rows
from banknote_lab.tables.columns.labels import Candidates, LabelChoice, chosen_label, find_label
from banknote_lab.tables.columns.notes import column_notes
from banknote_lab.tables.columns.profile import Profile
from banknote_lab.tables.columns.roles import MAYBE_ID, find_role
from banknote_lab.tables.dataset import CHOOSABLE_ROLES, ColumnRole, Dataset, Role
from banknote_lab.tables.decimal_marks import DecimalMark
from banknote_lab.tables.files.budget import ReadingClaim
from banknote_lab.tables.files.table import Table, decimal_mark_of, unique_names
from banknote_lab.tables.files.workbook import naming_sheet
from banknote_lab.tables.phrases import count, on_lines, quote, quoted
from banknote_lab.tables.schema import Feature, Label, Schema


@dataclass(eq=False)
class _Draft:
    """The rows that are still in, and what has been said about them."""

    table: Table
    notes: list[str]
    lines: NDArray[np.int64]
    columns: list[Profile]
    found_roles: dict[Profile, tuple[Role, str]] = field(default_factory=dict)

    def found_role(self, column: Profile) -> tuple[Role, str]:
        if column not in self.found_roles:
            found = find_role(column)
            if column.header in self.table.never_features and found[0] in ("number", "category"):
                found = "ignore", "the file marks it as no feature"
            self.found_roles[column] = found
        return self.found_roles[column]

    def keep(self, rows: NDArray[np.bool_]) -> None:
        if not rows.all():
            self.lines, self.found_roles = self.lines[rows], {}
            self.columns = [column.of_rows(rows) for column in self.columns]

    @property
    def file_rows(self) -> NDArray[np.int32]:
        return self.columns[0].cells.index.to_numpy(np.int32)

    def header(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        alike = (header for header in self.table.frame if name_key(header) == name_key(name))
        return name if name in self.table.frame.columns else next(alike, name)


def _start(table: Table) -> _Draft:
    rows, width = table.frame.shape
    if width < 2:
        raise InputError(
            "The file has only one column, but training needs a label and something to learn it "
            "from. Check that the values are in separate columns, and check the separator."
        )
    if rows < MIN_ROWS:
        raise InputError(f"The file has only {count(rows, 'row')}, but training needs {MIN_ROWS}.")
    mark, named = decimal_mark_of(table.frame), table.layout.header is not False
    columns = [
        Profile(cells, position, mark, named)
        for position, (_, cells) in enumerate(table.frame.items())
    ]
    draft = _Draft(table, list(table.notes), table.lines, columns)
    draft.keep(~table.unsplit)
    return draft


def _chosen_roles(draft: _Draft, roles: Mapping[str, str]) -> dict[str, Role]:
    chosen = {}
    for name, role in roles.items():
        if draft.header(name) not in draft.table.frame.columns:
            raise InputError(f"There is no column {quote(name)} to give a role to.")
        if role not in CHOOSABLE_ROLES:
            raise InputError(f"The role of {quote(name)} must be one of {quoted(CHOOSABLE_ROLES)}.")
        chosen[draft.header(name)] = CHOOSABLE_ROLES[CHOOSABLE_ROLES.index(role)]
    return chosen


def _choose_label(
    draft: _Draft, wanted: str | None, chosen: Mapping[str, Role], copy: Copy | None
) -> LabelChoice:
    roles = {column: draft.found_role(column)[0] for column in draft.columns}
    if wanted is not None:
        return chosen_label(roles, draft.header(wanted))
    if (stated := draft.table.label) and stated not in chosen:
        return replace(chosen_label(roles, stated), reason="the file marks it as the class")
    found = Candidates(
        {
            column: roles[column]
            for column in roles
            if column.header not in (*chosen, *draft.table.never_features)
        }
    )
    choice = (copy.label_among(found.ranked) if copy else None) or find_label(found)
    if choice.is_guess:
        draft.notes.append(
            f"Took {quote(choice.classes.column.header)} as the label: {choice.reason}."
        )
    return choice


def _label_rows(
    draft: _Draft, choice: LabelChoice, positive: str | None, copy: Copy | None
) -> tuple[Label, pd.Series, bool]:
    """What to remember of the label, the class of each row kept, and whether they are notes."""
    # Padding in a file is an accident of saving. In a frame, the user's code expects it back.
    is_typed = draft.table.layout.encoding is None and draft.table.layout.sheet is None
    classes = choice.classes.untrimmed() if is_typed else choice.classes
    as_notes = copy.label_rows(classes, positive, draft.notes) if copy else None
    labelling = as_notes or label_rows(classes, positive)
    labels, column = labelling.labels(), classes.column
    check_sizes(labels)
    draft.notes += label_notes(labelling, draft.lines)
    draft.keep(labels.notna().to_numpy())
    label = Label(
        name=column.header,
        header=column.header,
        position=column.position,
        values=labelling.spellings,
        genuine_is_positive=as_notes is not None and as_notes.names[1] == "Genuine",
    )
    return label, labels.dropna().reset_index(drop=True), as_notes is not None


def _role(column: Profile, found: tuple[Role, str], chosen: Role | None) -> ColumnRole:
    # To ignore an ID or a date is only to say that it is no feature. The split still needs it.
    if chosen is None or (chosen == "ignore" and found[0] in ("id", "date")):
        return ColumnRole(column.header, *found)
    if chosen in ("number", "category") and pd.isna(column.values(chosen)).all():
        raise InputError(
            f"{quote(column.header)} holds no {'numbers' if chosen == 'number' else 'values'}. "
            "Give it another role."
        )
    return ColumnRole(column.header, chosen, "your choice")


def _assign_roles(
    draft: _Draft, label: LabelChoice, chosen: Mapping[str, Role]
) -> tuple[ColumnRole, ...]:
    roles = tuple(
        ColumnRole(column.header, "label", label.reason)
        if column.position == label.classes.column.position
        else _role(column, draft.found_role(column), chosen.get(column.header))
        for column in draft.columns
    )
    by_reason = defaultdict(list)
    for role in roles:
        if role.role in ("id", "date", "ignore"):
            by_reason[role.reason].append(role.header)
    left_out = [f"Left out {quoted(headers)}: {reason}." for reason, headers in by_reason.items()]
    if not any(role.role in ("number", "category") for role in roles):
        raise InputError(
            f"No column is left to learn from. {' '.join(left_out)} "
            "Add one, or give one the role of number or category."
        )
    draft.notes += left_out
    if unsure := [role.header for role in roles if role.reason == MAYBE_ID]:
        draft.notes.append(f"Kept what may be an ID: {quoted(unsure)}. If it is, change its role.")
    return roles


def _check_marks(draft: _Draft, roles: tuple[ColumnRole, ...]) -> None:
    """Ask about the likes of `3.500` where nothing settles them, and note a guess."""
    ambiguous = list(draft.table.frame.attrs.get("ambiguous", {}).values())
    for column in (column for column in draft.columns if roles[column.position].role == "number"):
        if len(rows := column.numbers.unsettled):
            cell, line = quote(column.cells.iloc[rows[0]]), on_lines(draft.lines[rows[0]])
            raise InputError(
                f"The mark in {cell} on {line} of {quote(column.header)} could be for thousands "
                "or decimals. Choose the decimal mark: a point if a thousand is written 1,000, "
                "or a comma if it is written 1.000."
            )
        if column.numbers.ambiguity:
            ambiguous.append(column.numbers.ambiguity.example)
    decimal = decimal_mark_of(draft.table.frame)
    if ambiguous and decimal.basis == "guessed":
        taken = "decimals" if decimal.mark in ambiguous[0] else "thousands"
        draft.notes.append(
            f"The mark in {quote(ambiguous[0])} could be for thousands or decimals, and was read "
            f"as marking {taken}. If that is wrong, choose the other decimal mark."
        )


def _describe_features(
    draft: _Draft, roles: tuple[ColumnRole, ...], real_names: Mapping[str, str]
) -> tuple[Feature, ...]:
    """The banknotes' features come first, in their usual order and under their real names."""
    order = {header: place for place, header in enumerate(real_names)}
    kept = [c for c in draft.columns if roles[c.position].role in ("number", "category")]
    kept.sort(key=lambda column: order.get(column.header, len(order)))
    names = unique_names([real_names.get(column.header, column.header) for column in kept])
    return tuple(
        column.as_feature(name, roles[column.position].role)
        for name, column in zip(names, kept, strict=True)
    )


def _cells_of(draft: _Draft, roles: tuple[ColumnRole, ...], role: Role) -> dict[str, pd.Series]:
    """A frame's index is never a feature, but may say whose row it is, or when."""
    columns = [column for column in draft.columns if roles[column.position].role == role]
    for level in draft.table.index:
        column = Profile(level.iloc[draft.file_rows], 0, DecimalMark(), named=True)
        if column.header not in draft.table.frame and find_role(column)[0] == role:
            columns.append(column)
    return {column.header: column.cells.reset_index(drop=True) for column in columns}


def _build(
    table: Table, wanted: str | None, positive: str | None, wanted_roles: Mapping[str, str]
) -> Dataset:
    draft = _start(table)
    chosen = _chosen_roles(draft, wanted_roles)
    copy = recognise(draft.columns)
    choice = _choose_label(draft, wanted, chosen, copy)
    label, labels, are_notes = _label_rows(draft, choice, positive, copy)
    roles = _assign_roles(draft, choice, chosen)
    _check_marks(draft, roles)
    described = _describe_features(draft, roles, copy.names if copy else {})
    columns = [draft.columns[feature.position] for feature in described]
    features = pd.DataFrame(
        {f.name: draft.columns[f.position].values(f.kind) for f in described}, copy=False
    )
    return Dataset(
        features,
        labels,
        Schema(features=described, label=label, width=len(roles), banknotes=are_notes),
        table.name,
        draft.notes + column_notes(columns, features, labels.cat.codes.to_numpy(), draft.lines),
        roles=roles,
        ids=_cells_of(draft, roles, "id"),
        dates=_cells_of(draft, roles, "date"),
        file_rows=None if len(labels) == len(table.frame) else draft.file_rows,
    )


def build_dataset(
    table: Table,
    label: str | None = None,
    positive: str | None = None,
    roles: Mapping[str, str] | None = None,
) -> Dataset:
    """`label`, `positive` and `roles` overrule what would be found.

    Raises `LabelNeeded` where the table alone does not say which column is the label.
    """
    rows, width = table.frame.shape
    with ReadingClaim() as claim, naming_sheet(table.layout.sheet):
        claim.cover(rows=rows, columns=width)
        dataset = _build(table, label, positive, roles or {})
    kept = chain(dataset.features.items(), dataset.ids.items(), dataset.dates.items())
    memory.hold(dataset.features, rows + sum(cells.memory_usage(deep=True) for _, cells in kept))
    given = {"label": label, "positive": positive, "roles": dict(roles) if roles else None}
    given |= asdict(table.corrections)
    return replace(dataset, read_with={k: v for k, v in given.items() if v is not None})
