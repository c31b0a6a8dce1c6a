"""One visitor's runs, numbered in the order they were made."""

from collections.abc import Iterator
from dataclasses import dataclass

from banknote_lab.hosting.limits import MAX_HISTORY_BYTES, MAX_HISTORY_RUNS
from banknote_lab.runs.run import Run
from banknote_lab.runs.thresholds import Choice
from banknote_lab.settings import Settings
from banknote_lab.tables.dataset import Dataset
from banknote_lab.ui.state.workspace import Workspace


@dataclass(eq=False)
class LoggedRun:
    """A run, and what belongs to it alone."""

    number: int
    run: Run
    table: Workspace
    asked: Settings
    """What the controls said. A stopped run's own settings hold the epochs that it reached."""
    timed_out: bool = False
    own_threshold: float | None = None
    """Set by hand."""
    _moved: tuple[Run, Choice, Run] | None = None

    @property
    def choice(self) -> Choice | None:
        """The visitor's threshold, if they have one."""
        if self.own_threshold is not None:
            return Choice(self.own_threshold, "as you set it for this run")
        wish = self.table.wish
        return wish.choose(self.run) if wish and self.run.task.threshold is not None else None

    @property
    def as_shown(self) -> Run:
        """The run at the visitor's threshold. It is kept, since a run keeps its counts."""
        if (choice := self.choice) is None:
            return self.run
        if self._moved is None or self._moved[:2] != (self.run, choice):
            self._moved = self.run, choice, self.run.with_threshold(choice.threshold, choice.reason)
        return self._moved[2]


class RunLog:
    def __init__(self) -> None:
        self._entries: dict[int, LoggedRun] = {}
        self._last_number = 0
        self._reserved: dict[str, int] = {}

    def __iter__(self) -> Iterator[LoggedRun]:
        return iter(sorted(self._entries.values(), key=lambda entry: entry.number))

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, number: int | None) -> LoggedRun | None:
        return self._entries.get(number or 0)

    def find(self, table: Workspace, key: str) -> LoggedRun | None:
        return next((each for each in self if each.table is table and each.run.key == key), None)

    def find_alike(self, table: Workspace, run: Run) -> LoggedRun | None:
        """The same run, though it may have left to `auto` what this one spells out."""
        alike = run.dataset.digest, run.resolved
        own = (each for each in self if each.table is table)
        return next((it for it in own if (it.run.dataset.digest, it.run.resolved) == alike), None)

    def remove(self, number: int) -> None:
        self._entries.pop(number, None)

    @property
    def next_number(self) -> int:
        return max([self._last_number, *self._reserved.values()]) + 1

    def reserve(self, number: int, *keys: str) -> None:
        """For a link's run, which keeps the number that its sender saw."""
        self._reserved |= dict.fromkeys(keys, number)

    def _number_for(self, run: Run) -> int:
        number = self._reserved.pop(run.key, None)
        if number is None or number in self._entries:
            number = self.next_number
        self._last_number = max(self._last_number, number)
        return number

    def add(self, run: Run, table: Workspace, asked: Settings | None = None) -> LoggedRun:
        """The oldest runs make way, but never the new one or the one on show."""
        entry = self.find(table, run.key)
        if entry is None:
            entry = LoggedRun(self._number_for(run), run, table, run.settings)
            self._entries[entry.number] = entry
        entry.run, entry.asked = run, asked or run.settings
        for old in self:
            if len(self) <= MAX_HISTORY_RUNS and self._bytes(run.dataset) <= MAX_HISTORY_BYTES:
                break
            if old.number not in (entry.number, table.run_number):
                self.remove(old.number)
        return entry

    def _bytes(self, in_use: Dataset) -> int:
        uploads = {each.run.dataset for each in self if not each.run.dataset.bundled} - {in_use}
        return sum(each.run.nbytes for each in self) + sum(
            int(dataset.features.memory_usage().sum()) for dataset in uploads
        )
