"""A visitor's file, and their corrections to how it is read. It lives in memory only."""

import threading
from dataclasses import dataclass, field, replace
from typing import Any

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.reading import (
    LabelNeeded,
    Layout,
    Table,
    build_dataset,
    open_table,
    sheet_names,
)
from banknote_lab.tables.schema import Schema


@dataclass(eq=False)
class Upload:
    name: str
    content: bytes
    layout: Layout = field(default_factory=Layout)
    label: str | None = None
    positive: str | None = None
    roles: dict[str, str] = field(default_factory=dict)
    class_names: dict[tuple[str, ...], str] = field(default_factory=dict)
    """By the label column and the class's values in it, so that they outlive other corrections."""
    unfolded: bool = False
    """Whether the controls for these corrections are on show."""

    sheets: tuple[str, ...] = ()
    table: Table | None = None
    dataset: Dataset | None = None
    error: InputError | None = None
    refused_role: tuple[str, str] | None = None
    """The column whose last correction was not made, and why."""
    _handed_over: Dataset | None = None
    _schema: Schema | None = None
    # A click starts another run of the script while the last one may still be reading.
    _lock: "threading.RLock" = field(default_factory=threading.RLock)

    def __post_init__(self) -> None:
        memory.hold(self, len(self.content))
        self.sheets = sheet_names(self.content)

    def correct_layout(self, **changes: Any) -> None:
        with self._lock:
            self.layout = replace(Layout() if "sheet" in changes else self.layout, **changes)
            self.table = self.dataset = self.error = self.refused_role = None

    def correct_label(self, label: str, positive: str | None = None) -> None:
        with self._lock:
            self.roles.pop(label, None)
            self.label, self.positive = label, positive or None
            self.dataset = self.error = self.refused_role = None

    def correct_role(self, column: str, role: str) -> None:
        """A role that would spoil a good reading is refused, and the reading stays."""
        with self._lock:
            before = self.roles, self.dataset
            self.roles = self.roles | {column: role}
            self.dataset = self.error = self.refused_role = None
            self.read()
            if self.error and before[1]:
                self.refused_role, self.error = (column, str(self.error)), None
                self.roles, self.dataset = before

    def _corrections(self, table: Table) -> dict[str, Any]:
        """Those that apply to these columns. The rest wait for their columns to come back."""
        roles = {name: role for name, role in self.roles.items() if name in table.frame}
        label = (
            {"label": self.label, "positive": self.positive} if self.label in table.frame else {}
        )
        return label | {"roles": roles or None}

    def name_class(self, code: int, name: str) -> None:
        if self.dataset:
            label = self.dataset.schema.label
            self.class_names[label.header, *label.values[code]] = name
            self.dataset = self._with_class_names(self.dataset)

    def _with_class_names(self, dataset: Dataset) -> Dataset:
        label = dataset.schema.label
        names = [
            self.class_names.get((label.header, *values), found)
            for values, found in zip(label.values, dataset.classes, strict=True)
        ]
        if tuple(names) == dataset.classes or len(set(names)) < len(names):
            return dataset
        return replace(dataset, labels=dataset.labels.cat.rename_categories(names))

    def read(self, schema: Schema | None = None) -> None:
        """Read what is still unread: for a model's `schema`, or else to train on."""
        with self._lock:
            if schema != self._schema:
                self._schema = schema
                self.correct_layout()
            try:
                if self.unread:
                    self.table = open_table(
                        self.content, self.layout, self.name, schema=self._schema
                    )
                if schema is None and self.table and self.dataset is None and self.error is None:
                    built = build_dataset(self.table, **self._corrections(self.table))
                    self.dataset = self._with_class_names(built)
            except InputError as error:
                # Its traceback and causes would keep the half-read table alive.
                error.__context__ = error.__cause__ = None
                self.error = error.with_traceback(None)
                self.unfolded |= not (isinstance(error, LabelNeeded) and error.candidates)

    def fresh_dataset(self) -> Dataset | None:
        """Each reading is handed over once, so that going back to an older run can last."""
        with self._lock:
            self.read()
            if self.dataset is None or self.dataset is self._handed_over:
                return None
            self._handed_over = self.dataset
            return self.dataset

    @property
    def unread(self) -> bool:
        return self.table is None and self.error is None
