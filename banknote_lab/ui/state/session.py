"""One visitor. All that they have chosen hangs from here, and widgets only mirror it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from banknote_lab.analysis.sweeping import sweep, sweep_settings
from banknote_lab.models.model import Model
from banknote_lab.runs.forecast import is_quick
from banknote_lab.runs.run import Run, run_key
from banknote_lab.runs.splits import Split, split_rows
from banknote_lab.runs.summary import Summary
from banknote_lab.settings import Settings
from banknote_lab.tables.bundled import bundled_dataset
from banknote_lab.tables.dataset import Dataset
from banknote_lab.ui.state.jobs import Job, Jobs
from banknote_lab.ui.state.links import Link
from banknote_lab.ui.state.recall import seek_recall
from banknote_lab.ui.state.run_log import LoggedRun, RunLog
from banknote_lab.ui.state.sharing import Awaited, link_to
from banknote_lab.ui.state.stores import SHARED_RUNS, Store, cached_train
from banknote_lab.ui.state.uploads import Upload
from banknote_lab.ui.state.view import View
from banknote_lab.ui.state.wishes import Wish
from banknote_lab.ui.state.workspace import Outcome, Workspace

MEMO_ENTRIES = 48
"""Charts and small summaries. Each is thinned, so none grows with the table."""

Value = TypeVar("Value")


@dataclass(eq=False)
class Session:
    table: Workspace
    """The one on show."""
    jobs: Jobs = field(default_factory=Jobs)
    tables: dict[str, Workspace] = field(default_factory=dict)
    """By source, each as the visitor left it."""
    runs: RunLog = field(default_factory=RunLog)
    page: str = ""
    tabs: dict[str, str] = field(default_factory=dict)
    wants_upload: bool = False
    incoming: Upload | None = None
    """A file to train on that has yet to be read in full."""
    to_classify: Upload | None = None
    link_faults: list[str] = field(default_factory=list)
    address: dict[str, str] = field(default_factory=dict)
    """The query in the browser's address bar."""
    awaited: Awaited | None = None
    """What the link that this was opened from has beside its own run."""
    _training_requested: bool = False
    _memo: Store = field(default_factory=lambda: Store(MEMO_ENTRIES, lambda _: 1))

    @classmethod
    def of_link(cls, link: Link) -> "Session":
        session = cls(Workspace.of_link(link), tabs=link.tabs, link_faults=link.faults)
        if link.dataset:
            session.tables[link.data] = session.table
            session.awaited = Awaited(link, session.table, session.runs)
        session.train_if_quick()
        return session

    # What is on show.

    @property
    def dataset(self) -> Dataset | None:
        return self.table.dataset

    @property
    def settings(self) -> Settings:
        return self.table.settings

    @property
    def view(self) -> View:
        return self.table.view

    @property
    def shown(self) -> LoggedRun | None:
        return self.runs.get(self.table.run_number)

    @property
    def run(self) -> Run | None:
        """At the threshold on show, as its model and counts are."""
        return self.shown.as_shown if self.shown else None

    @property
    def model(self) -> Model | None:
        return self.run.model if self.run else self.table.loaded

    @property
    def threshold(self) -> float | None:
        return self.model.threshold if self.model else None

    @property
    def lost(self) -> str | None:
        """What the link said was on show, if that was an upload or a model file."""
        return None if self.dataset or self.table.loaded else self.table.source

    @property
    def awaited_here(self) -> Awaited | None:
        return self.awaited if self.awaited and self.awaited.table is self.table else None

    @property
    def awaits_upload(self) -> bool:
        """Whether Data is at a file of the visitor's that has yet to become the table on show."""
        return self.wants_upload or bool(self.incoming and self.table.source == "upload")

    @property
    def has_files(self) -> bool:
        own = any(each.source == "upload" or each.test_file for each in self.tables.values())
        return own or any((self.incoming, self.to_classify, self.table.loaded))

    @property
    def has_work(self) -> bool:
        """Whether there is more than a first look would have left."""
        played = any(table.sandbox_link for table in self.tables.values())
        return self.has_files or played or len(self.runs) > 1 or bool(self.jobs)

    @property
    def changes(self) -> list[str]:
        """The settings in which the controls differ from the run on show."""
        return self.settings.differences(self.shown.asked) if self.shown else []

    def summary(self) -> Summary:
        run = self.run
        assert run is not None
        key = "summary", self.threshold, run.threshold_reason
        return self.remember(key, partial(Summary.of, run))

    def split(self) -> Split:
        """The split that the controls describe."""
        assert self.dataset is not None
        if self.run and self.run.settings.split_values == self.settings.split_values:
            return self.run.split
        return split_rows(self.dataset, self.settings)

    def remember(
        self, key: tuple[Hashable, ...], compute: Callable[[], Value], of_run: bool = True
    ) -> Value:
        """Work something out once for the data and class names on show, and for the run."""
        source = self.dataset and (self.dataset.digest, self.dataset.classes)
        return self._memo.remember((source, of_run and self.run and self.run.key, *key), compute)

    def drop_charts(self) -> None:
        """They can be drawn again, and are outside the memory budget."""
        self._memo.clear()

    def link(self) -> Link:
        link = link_to(self.table, self.runs, self.awaited_here)
        link.tabs = self.tabs
        return link

    # Choosing what is on show.

    def turn_to(self, page: str) -> None:
        """Text that a control refused is left behind with its page."""
        if page != self.page:
            self.page, self.table.refused = page, {}

    def open_table(self, source: str) -> None:
        """A bundled table, or the last upload, as the visitor left it."""
        if table := self.tables.get(source):
            self._switch(table)
            if self.run is None:
                self.train_if_quick()
        elif source != "upload":
            self.use(bundled_dataset(source))
        self.wants_upload = source == "upload" and self.table.source != source

    def use(self, dataset: Dataset, upload: Upload | None = None) -> None:
        """Switch to a dataset. One of a known table, or upload, is a revision of that table."""
        source = dataset.bundled or "upload"
        table = self.tables.get(source)
        if table is None or not (dataset.bundled or (upload and table.upload is upload)):
            if table:
                table.upload = None  # Its runs stay in the log, but the file can go.
            table = self.tables[source] = Workspace(source, dataset, upload=upload)
        self._switch(table)
        self.revise(table.with_test_file(dataset))

    def revise(self, dataset: Dataset) -> None:
        """Take another version of the table on show. Only other rows or columns train again."""
        if self.dataset and dataset.digest != self.dataset.digest:
            self.jobs.cancel(*self.jobs)
        self.table.revise(dataset)
        for entry in self.runs:
            if entry.table is self.table and entry.run.dataset.digest == dataset.digest:
                entry.run = entry.run.on(dataset)
        if self.run is None:
            self._training_requested = not dataset.bundled or is_quick(dataset, self.settings)

    def load(self, model: Model) -> None:
        self._switch(Workspace("model", loaded=model))

    def make_current(self, entry: LoggedRun) -> None:
        self._switch(entry.table)
        self.revise(entry.run.dataset)
        self.jobs.cancel("train")
        self._training_requested = False
        self.table.adopt(entry.asked)
        self.table.last_outcome = Outcome()
        self._show(entry)

    def _switch(self, table: Workspace) -> None:
        self.wants_upload = False
        if table is not self.table:
            self.jobs.cancel(*self.jobs)
            self._memo.clear()
            self.table, self._training_requested = table, False

    def _show(self, entry: LoggedRun) -> None:
        earlier, self.table.run_number = self.run, entry.number
        if earlier and (name := self.view.sweep):
            around = (sweep_settings(run.resolved, name) for run in (earlier, entry.run))
            if next(around) != next(around):
                self.view.sweep = None  # Or opening Compare would start one that nobody asked for.

    def set_threshold(self, threshold: float | None) -> None:
        """For the run on show alone. None gives it back to the table's wish, or to the model."""
        if self.shown and self.threshold is not None:
            self.shown.own_threshold = threshold

    def set_wish(self, wish: Wish | None) -> None:
        self.table.wish = wish
        self.set_threshold(None)

    # Training.

    def train(self, settings: Settings | None = None) -> None:
        """Acted on in `catch_up`, once every widget's callback has had its say."""
        if settings:
            self.table.adopt(settings)
        self._training_requested = True

    def train_if_quick(self) -> None:
        self._training_requested = self.dataset is not None and is_quick(
            self.dataset, self.settings
        )

    def start_sweep(self, variants: list[Settings]) -> None:
        table, dataset = self.table, self.dataset
        assert dataset is not None

        def log(job: Job) -> None:
            for run in job.result or ():
                if self.runs.find_alike(table, run) is None:
                    self.runs.add(run, table)

        work = partial(sweep, partial(cached_train, dataset), variants)
        self.jobs.start("sweep", tuple(variants), work, is_quick(dataset, *variants), log)

    def catch_up(self) -> None:
        """Take in the work that has finished, and start the training that was asked for."""
        self.jobs.collect()
        while self._training_requested:
            self._training_requested = False
            self._start_training()
            self.jobs.collect()
        seek_recall(self.shown, self.jobs)
        if self.page == "Compare" and self.run and self.awaited_here:
            self.awaited_here.start_if_quick(self.jobs)

    def _start_training(self) -> None:
        dataset, settings = self.dataset, self.settings
        if dataset is None or self.table.refused:
            return
        key = run_key(dataset, settings)
        logged = self.runs.find(self.table, key)
        whole = logged.run if logged and logged.run.stop_reason != "stopped" else None
        self.table.last_outcome = Outcome()
        if cached := whole or SHARED_RUNS.get(key):
            self.jobs.cancel("train")
            self._take_run(cached, settings, Outcome(key, from_cache=bool(whole)))
        elif not self.jobs.find("train", key):
            work, then = partial(cached_train, dataset, settings), partial(self._take_job, settings)
            self.jobs.start("train", key, work, is_quick(dataset, settings), then)

    def _take_job(self, asked: Settings, job: Job) -> None:
        self.jobs.pop("train", None)
        self.table.last_outcome = outcome = Outcome(str(job.key), job.failure)
        if job.result:
            self._take_run(job.result, asked, outcome, job.timed_out)

    def _take_run(
        self, run: Run, asked: Settings, outcome: Outcome, timed_out: bool = False
    ) -> None:
        table, link = self.table, self.table.linked
        assert table.dataset is not None
        table.linked = None
        if link and link.settings == asked and link.differs_from(run):
            table.settings, table.linked = link.resolved, replace(link, settings=link.resolved)
            self.train()
            return
        earlier = self.runs.find(table, run.key)
        if earlier and earlier.run.train_costs is not run.train_costs:
            # A run stopped at epoch N has the key of a run of N epochs, but not its weights.
            self._memo.clear()
            self.jobs.cancel("importance", "recall")
        entry = self.runs.add(run.on(table.dataset), table, asked)
        entry.timed_out = timed_out
        table.last_outcome = replace(outcome, diverged=entry.run if run.diverged else None)
        if run.diverged:
            return
        self._show(entry)
        if link and link.settings == asked:
            self._go_on_as_linked(link)

    def _go_on_as_linked(self, link: Link) -> None:
        if link.threshold != self.threshold:
            self.set_threshold(link.threshold)
        if link.controls:
            self.table.adopt(link.controls)
            if link.failed:
                self.train_if_quick()
