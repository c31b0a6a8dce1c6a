"""A visitor's file, and their corrections to how it is read. It lives in memory only."""

import threading
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.reading import Layout, Table, build_dataset, open_table, sheet_names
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

    digests: set[str] = field(default_factory=set)
    """Of each dataset that has been made of it and put to use."""
    sheets: tuple[str, ...] = ()
    table: Table | None = None
    dataset: Dataset | None = None
    error: InputError | None = None
    _schema: Schema | None = None
    # A click starts another run of the script while the last one may still be reading.
    _lock: "threading.RLock" = field(default_factory=threading.RLock)

    def __post_init__(self) -> None:
        with memory.reserve(len(self.content), "Keeping this file"):
            memory.hold(self, len(self.content))
        self.sheets = sheet_names(self.content)

    def correct_layout(self, **changes: Any) -> None:
        with self._lock:
            self.layout = replace(Layout() if "sheet" in changes else self.layout, **changes)
            self.table = self.dataset = self.error = None

    def correct_columns(self, **changes: Any) -> None:
        with self._lock:
            vars(self).update(changes)
            self.dataset = self.error = None

    def _forget_lost_columns(self, table: Table) -> None:
        self.roles = {name: role for name, role in self.roles.items() if name in table.frame}
        if self.label not in table.frame:
            self.label = self.positive = None

    def name_class(self, side: int, name: str) -> None:
        if self.dataset:
            label = self.dataset.schema.label
            self.class_names[label.header, *label.values[side]] = name
            self.dataset = self._with_class_names(self.dataset)

    def _with_class_names(self, dataset: Dataset) -> Dataset:
        label = dataset.schema.label
        names = [
            self.class_names.get((label.header, *values), found)
            for values, found in zip(label.values, dataset.classes, strict=True)
        ]
        if tuple(names) == dataset.classes or names[0] == names[1]:
            return dataset
        return replace(dataset, labels=dataset.labels.cat.rename_categories(names))

    def read(self, schema: Schema | None = None) -> None:
        """Read what is still unread: for a model's `schema`, or else to train on."""
        with self._lock:
            if schema != self._schema:
                self._schema = schema
                self.correct_layout()
            try:
                if self.table is None and self.error is None:
                    self.table = open_table(
                        self.content, self.layout, self.name, schema=self._schema
                    )
                    self._forget_lost_columns(self.table)
                if schema is None and self.table and self.dataset is None and self.error is None:
                    built = build_dataset(self.table, self.label, self.positive, self.roles)
                    self.dataset = self._with_class_names(built)
            except InputError as error:
                # Its traceback and causes would keep the half-read table alive.
                error.__context__ = error.__cause__ = None
                self.error = error.with_traceback(None)

    @property
    def keywords(self) -> dict[str, Any]:
        """The arguments with which `read_dataset` reads it the same way."""
        given = {"label": self.label, "positive": self.positive, "roles": dict(self.roles) or None}
        return {k: v for k, v in (given | asdict(self.layout)).items() if v is not None}
