"""What stands in the form on Classify. The verdict is derived from it, and never stored."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from banknote_lab.errors import InputError
from banknote_lab.models.entry import Entry, entry_of_line, entry_of_row
from banknote_lab.models.model import Model
from banknote_lab.runs.run import Run
from banknote_lab.runs.separate_test import row_name


@dataclass
class Form:
    fields: Entry = field(default_factory=dict)
    line: str = ""
    """A pasted line. It fills the fields, and is dropped when they are changed."""
    row: int | None = None
    """The table's row that the fields hold, until they are changed."""
    examples_taken: Counter[int | None] = field(default_factory=Counter)
    """By class, so that each press brings another row."""
    requests: int = 0
    """How often a verdict was asked for. Each time, a phone scrolls to it."""
    file_reasons: bool = False
    """Whether a whole file's verdicts come with their reasons."""

    def entry(self, names: Iterable[str]) -> Entry:
        return {name: self.fields.get(name, "") for name in names}

    def type(self, name: str, text: str | None) -> None:
        self.fields, self.line, self.row = self.fields | {name: text or ""}, "", None

    def paste(self, model: Model, line: str) -> None:
        self.line = line
        if line.strip() and not self.line_fault(model):
            self.fields, self.row = entry_of_line(model, line), None

    def line_fault(self, model: Model) -> str:
        try:
            if self.line.strip():
                entry_of_line(model, self.line)
        except InputError as error:
            return str(error)
        return ""

    def ask(self) -> None:
        self.requests += 1

    def hold_row(self, run: Run, row: int) -> None:
        self.fields, self.line, self.row = entry_of_row(run.model, run.dataset, row), "", row

    def take_example(self, run: Run, code: int | None) -> None:
        """Another test row of this class, or of any."""
        rows = run.split.test
        rows = rows if code is None else rows[run.dataset.codes[rows] == code]
        self.examples_taken[code] += 1  # The form opens on the first.
        self.hold_row(run, int(rows[self.examples_taken[code] % len(rows)]))
        self.ask()

    def follow(self, run: Run) -> None:
        """Fill this run's fields from the line or row in hand. A new form opens on a test row."""
        if self.line:
            self.paste(run.model, self.line)
        elif self.row is not None:
            self.hold_row(run, self.row)
        elif not self.fields:
            self.hold_row(run, int(run.split.test[0]))

    def origin(self, run: Run | None) -> str:
        if self.row is None or run is None:
            return ""
        part = "kept back from" if self.row in run.split.test else "used in"
        truth = run.task.worded[run.dataset.codes[self.row]]
        return f"{row_name(run.dataset, self.row)}, {part} training. Its true class is {truth}."
