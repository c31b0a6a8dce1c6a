"""Everything that one visitor has chosen. Widgets only mirror it, so page switches lose nothing."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from banknote_lab.analysis.sweeping import sweep_settings
from banknote_lab.models.entry import Entry
from banknote_lab.models.model import Model
from banknote_lab.runs.forecast import is_quick, with_solver_chosen
from banknote_lab.runs.metrics import Tally
from banknote_lab.runs.run import Run, run_key
from banknote_lab.runs.splits import Split, split_rows
from banknote_lab.settings import Settings
from banknote_lab.tables.bundled import bundled_dataset
from banknote_lab.tables.dataset import Dataset
from banknote_lab.ui.state.jobs import Job, Jobs
from banknote_lab.ui.state.links import PRIVATE_SOURCES, Link, View
from banknote_lab.ui.state.stores import History, Store, cached_train
from banknote_lab.ui.state.uploads import Upload

MEMO_ENTRIES = 48
"""Charts and small summaries. Each is thinned, so none grows with the table."""

Value = TypeVar("Value")


def _new_memo() -> Store:
    return Store(MEMO_ENTRIES, lambda _: 1)


@dataclass(frozen=True)
class _SetAside:
    """Where a visitor was with a table, for when they come back to it."""

    settings: Settings
    view: View
    run_key: str | None
    split_is_own: bool


@dataclass(eq=False)
class Session:
    jobs: Jobs
    dataset: Dataset | None = None
    settings: Settings = field(default_factory=Settings)
    """What the controls say, which may be ahead of the run on show."""
    run: Run | None = None
    diverged: Run | None = None
    """The latest run, if it diverged. It never becomes `run`."""
    loaded: Model | None = None
    """A model from a file, which comes without data."""
    lost: str | None = None
    """What the link said was on show, if that was an upload or a model file."""
    view: View = field(default_factory=View)
    tabs: dict[str, str] = field(default_factory=dict)
    entry: Entry = field(default_factory=dict)
    """The form's fields."""
    entry_version: int = 0
    """Goes up when the fields are set from outside the form, which then needs new widgets."""
    entry_source: str = ""
    """Which test row the fields came from, if any."""
    classified: Entry | None = None
    uploads: dict[str, Upload] = field(default_factory=dict)
    readings: WeakKeyDictionary[Dataset, dict[str, Any]] = field(default_factory=WeakKeyDictionary)
    """The keywords that each uploaded dataset was read with."""
    history: History = field(default_factory=History)
    link_faults: list[str] = field(default_factory=list)
    setting_faults: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each setting that was refused: what was typed, and why."""
    wants_upload: bool = False
    split_is_own: bool = False
    training_requested: bool = False
    training_note: str = ""
    training_failure: str = ""
    _set_aside: dict[str, _SetAside] = field(default_factory=dict)
    _filed_sweep: Job | None = None
    _linked: Link | None = None
    _memo: Store = field(default_factory=_new_memo)

    @property
    def model(self) -> Model | None:
        model = self.run.model if self.run else self.loaded
        return model and model.with_threshold(self.view.threshold)

    @property
    def changes(self) -> list[str]:
        """The settings in which the controls differ from the run on show."""
        return self.settings.differences(self.run.settings) if self.run else []

    @property
    def ignored_settings(self) -> set[str]:
        assert self.dataset is not None
        return with_solver_chosen(self.dataset, self.settings).ignored

    def tallies(self) -> tuple[Tally, Tally]:
        """The run's training and test rows, at the threshold on show."""
        run, threshold = self.run, self.view.threshold
        assert run is not None
        return self.remember(
            ("tallies", threshold),
            lambda: (run.tally(run.split.train, threshold), run.tally(run.split.test, threshold)),
        )

    def split(self) -> Split:
        """The split that the controls describe."""
        assert self.dataset is not None
        if self.run and self.run.settings.split == self.settings.split:
            return self.run.split
        return split_rows(self.dataset, self.settings)

    def remember(
        self, key: tuple[Hashable, ...], compute: Callable[[], Value], of_run: bool = True
    ) -> Value:
        """Work something out once for the data and class names on show, and for the run."""
        source = self.dataset and (self.dataset.digest, self.dataset.classes)
        return self._memo.remember((source, of_run and self.run and self.run.key, *key), compute)

    def open(self, link: Link) -> None:
        self.link_faults = link.faults
        if link.data in PRIVATE_SOURCES:
            self.lost = link.data
            return
        self.dataset, self.settings = bundled_dataset(link.data), link.settings
        self.view, self.tabs = link.view, link.tabs
        self.entry, self.classified = dict(link.note or {}), link.note
        self.split_is_own = link.settings.changed(features=None).split not in (
            Settings().split,
            Settings.preset("textbook-network").split,
        )
        self._linked = link
        self.train_if_quick()

    def link(self) -> Link:
        if self.dataset is None or self.dataset.bundled is None:
            return Link(self.lost or ("upload" if self.dataset else "model"))
        settings = resolved = self.settings
        if self.run:
            settings, resolved = self.run.settings, self.run.resolved
        elif self._linked and self._linked.settings == settings:
            resolved = self._linked.resolved
        return Link(self.dataset.bundled, settings, resolved, self.view, self.tabs, self.classified)

    def use(self, dataset: Dataset) -> None:
        """Switch to other data: as the visitor left it, or else with a first run."""
        self._switch(dataset)
        left = self._set_aside.get(dataset.digest, _SetAside(Settings(), self.view, None, False))
        self.settings, self.view, self.split_is_own = left.settings, left.view, left.split_is_own
        if run := self.history.runs.get(self.history.number(left.run_key or "") or 0):
            self._show(run)
        elif dataset.bundled:
            self.train_if_quick()
        else:
            self.training_requested = True

    def correct(self, dataset: Dataset) -> None:
        """Take another reading of the table in use, and keep the choices that still apply."""
        assert self.dataset is not None
        if dataset.digest == self.dataset.digest:
            self._rename(dataset)
            return
        same_classes = dataset.schema.label == self.dataset.schema.label
        threshold = self.view.threshold if same_classes else 0.5
        kept = tuple(name for name in self.settings.features or () if name in dataset.features)
        self._switch(dataset)
        self.settings, self.view.threshold = self.settings.changed(features=kept or None), threshold
        self.training_requested = True

    def load(self, model: Model) -> None:
        self._switch(None)
        self.loaded, self.view.threshold = model, model.threshold

    def _switch(self, dataset: Dataset | None) -> None:
        if self.dataset:
            self._set_aside[self.dataset.digest] = _SetAside(
                self.settings, self.view, self.run.key if self.run else None, self.split_is_own
            )
        self.jobs.cancel(*self.jobs)
        self.setting_faults.clear()
        self.dataset, self.view = dataset, View(log_scale=self.view.log_scale)
        self.run = self.diverged = self.loaded = self.lost = self.classified = None
        self._linked = self._filed_sweep = None
        self.wants_upload = self.training_requested = False
        self.entry_version += 1
        self._memo = _new_memo()
        self.entry = {}
        self.entry_source = self.training_note = self.training_failure = ""

    def _rename(self, dataset: Dataset) -> None:
        """Take an equal dataset under other names, without training again."""
        self.dataset = dataset
        for number, run in self.history.runs.items():
            if run.dataset.digest == dataset.digest:
                self.history.runs[number] = run.on(dataset)
        self.run = self.run and self.run.on(dataset)

    def make_current(self, run: Run) -> None:
        if self.dataset is None or run.dataset.digest != self.dataset.digest:
            self._switch(run.dataset)
        self.jobs.cancel("train")
        self.settings, self.training_note = run.settings, ""
        self.setting_faults.clear()
        self._show(run)

    def request_training(self) -> None:
        """Acted on in `catch_up`, once every widget's callback has had its say."""
        self.training_requested = True

    def train_if_quick(self) -> None:
        self.training_requested = self.dataset is not None and is_quick(self.dataset, self.settings)

    def catch_up(self) -> None:
        """Start the training that was asked for, and take in what has finished."""
        if self.training_requested:
            self.training_requested = False
            self._train()
        if (job := self.jobs.get("train")) and job.done:
            self.jobs.pop("train", None)
            self._take_in(job)
        if (job := self.jobs.get("sweep")) and job.done and job is not self._filed_sweep:
            self._filed_sweep = job
            for run in job.result or ():
                self.history.add(run, self.run)
        if self._linked and self.run:
            # The recipe behind `auto` may have changed since the link was made.
            link, self._linked = self._linked, None
            moved = link.resolved.differences(self.run.resolved)
            if self.run.settings == link.settings and any(
                getattr(link.resolved, name) != "auto" for name in moved
            ):
                self.settings, self.run = link.resolved, None
                self.train_if_quick()
                self.catch_up()

    def _train(self) -> None:
        if self.dataset is None or self.setting_faults:
            return
        dataset, settings = self.dataset, self.settings
        self.training_note = self.training_failure = ""
        key = run_key(dataset, settings)
        if cached := self.history.cached(key):
            self.jobs.cancel("train")
            if self.history.runs:
                self.training_note = "From the cache: this exact run had been made before."
            self._show(cached)
        elif not self.jobs.find("train", key):
            work = partial(cached_train, dataset, settings)
            self.jobs.start("train", key, work, is_quick(dataset, settings))

    def _take_in(self, job: Job) -> None:
        run, self.training_failure = job.result, job.failure
        if run is None:
            return
        if run.stop_reason == "stopped":
            cause = "Reached the time limit" if job.timed_out else "Stopped"
            self.training_note = f"{cause} at epoch {run.epochs:,}, and kept the result so far."
            if run_key(run.dataset, self.settings) == job.key:
                self.settings = run.settings
        self._show(run)

    def _show(self, run: Run) -> None:
        assert self.dataset is not None
        run = run.on(self.dataset)
        self.history.add(run, self.run)
        self.diverged = run if run.diverged else None
        if run.diverged:
            return
        earlier, self.run = self.run, run
        if earlier and earlier.key != run.key:
            self.view.epoch, self.view.unit, self.entry_source = 0, None, ""
            if (name := self.view.sweep) and (
                sweep_settings(earlier.resolved, name) != sweep_settings(run.resolved, name)
            ):
                self.view.sweep = None
        if self.classified and list(self.classified) != run.model.encoder.names:
            self.classified = None
