"""From a table and its runs to a link, and from a link back to its other runs."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from banknote_lab.analysis.comparing import runs_to_draw
from banknote_lab.progress import Part, Progress, Stopped
from banknote_lab.runs.forecast import is_quick
from banknote_lab.runs.run import Run, run_key
from banknote_lab.ui.state.jobs import Job, Jobs
from banknote_lab.ui.state.links import MAX_OTHER_RUNS, Link
from banknote_lab.ui.state.run_log import LoggedRun, RunLog
from banknote_lab.ui.state.stores import SHARED_RUNS, cached_train
from banknote_lab.ui.state.workspace import Workspace

JOB = "linked"


class Awaited:
    """A link's other runs. They are trained once Compare is opened, and only quick ones unasked."""

    def __init__(self, link: Link, table: Workspace, log: RunLog) -> None:
        self.table, self._log = table, log
        self.failed = link.controls if link.failed else None
        self._runs = dict(link.others)
        self._has_tried = False
        for number, each in link.others.items():
            log.reserve(number, *_keys(each))
        if link.number != log.next_number:
            log.reserve(link.number, *_keys(link))

    @property
    def runs(self) -> dict[int, Link]:
        self._runs = {
            number: each for number, each in self._runs.items() if not self._log.get(number)
        }
        return self._runs

    def start_if_quick(self, jobs: Jobs) -> None:
        if self.runs and not self._has_tried:
            self._has_tried = True
            if self._is_quick():
                self.start(jobs)
                jobs.collect()

    def start(self, jobs: Jobs) -> None:
        jobs.start(JOB, None, partial(_train_all, self.runs), self._is_quick(), self._take)

    def _is_quick(self) -> bool:
        new = [each for each in self.runs.values() if not SHARED_RUNS.get(_keys(each)[0])]
        tables = [each.dataset for each in new if each.dataset]
        largest = max(tables, key=lambda dataset: len(dataset.features), default=None)
        return largest is None or is_quick(largest, *(each.settings for each in new))

    def _take(self, job: Job) -> None:
        for number, run in (job.result or {}).items():
            if link := self._runs.pop(number, None):
                self._log.add(run, self.table).own_threshold = link.threshold


def _keys(link: Link) -> tuple[str, str]:
    assert link.dataset is not None
    return run_key(link.dataset, link.settings), run_key(link.dataset, link.resolved)


def _train_all(links: dict[int, Link], progress: Progress) -> dict[int, Run]:
    """Those that were whole by the time of a stop."""
    runs: dict[int, Run] = {}
    with suppress(Stopped):
        for number, link in links.items():
            assert link.dataset is not None
            progress.advance(len(runs) / len(links), f"Training the link's run {number}")
            run = cached_train(link.dataset, link.settings, Part(progress))
            if link.differs_from(run):
                run = cached_train(link.dataset, link.resolved, Part(progress))
            progress.raise_if_stopped()
            runs[number] = run
    return runs


def link_to(table: Workspace, log: RunLog, awaited: Awaited | None) -> Link:
    if table.dataset is None or table.dataset.bundled is None:
        return Link("upload" if table.dataset else table.source)
    link = _main_run(table, log)
    if link.controls and awaited and link.controls == awaited.failed:
        link.failed = True
    others = (awaited.runs if awaited else {}) | _overlaid(table, log, link.number)
    link.others = dict(sorted(others.items())[-MAX_OTHER_RUNS:])
    link.others.pop(link.number, None)
    link.wish, link.view, link.note = table.wish, table.view, table.form.fields
    link.sandbox = table.sandbox_link if sandbox_is_current(table, log) else {}
    return link


def sandbox_is_current(table: Workspace, log: RunLog) -> bool:
    """Otherwise Inside would open anew, on the run on show."""
    shown = log.get(table.run_number)
    return table.sandbox is None or bool(shown and shown.run.key == table.sandbox.sandbox.run.key)


def _of_entry(entry: LoggedRun) -> Link:
    run, source = entry.run, entry.table.source
    return Link(
        source, run.dataset, run.settings, run.resolved, entry.own_threshold, number=entry.number
    )


def _main_run(table: Workspace, log: RunLog) -> Link:
    """The run on show, or else the one that is asked for."""
    assert table.dataset is not None
    if shown := log.get(table.run_number):
        link, outcome = _of_entry(shown), table.outcome
        if table.settings not in (shown.asked, link.settings):
            link.controls, link.failed = table.settings, bool(outcome.diverged or outcome.failure)
        return link
    if table.linked and table.linked.settings == table.settings:
        return replace(table.linked, dataset=table.dataset)
    if diverged := log.find(table, run_key(table.dataset, table.settings)):
        return _of_entry(diverged)
    return Link(table.source, table.dataset, table.settings, table.settings, number=log.next_number)


def _overlaid(table: Workspace, log: RunLog, number: int) -> dict[int, Link]:
    own = {entry.number: entry for entry in log if entry.table is table}
    runs = {each: entry.run for each, entry in own.items()}
    if number in runs:
        runs = runs_to_draw(runs, runs[number], MAX_OTHER_RUNS + 1)
    return {
        each: _of_entry(own[each])
        for each, run in runs.items()
        if each != number and run.dataset.bundled
    }
