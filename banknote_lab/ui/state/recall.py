"""A wish for a recall is met on held-out training rows, which can take more fits."""

from dataclasses import replace
from functools import partial

from banknote_lab.runs.forecast import is_quick
from banknote_lab.runs.thresholds import held_out_curve
from banknote_lab.ui.state.jobs import Job, Jobs
from banknote_lab.ui.state.run_log import LoggedRun


def awaits_recall(entry: LoggedRun) -> bool:
    """Whether its table has a wish that it cannot meet yet."""
    return bool(entry.table.wish) and entry.run.task.threshold is not None and not entry.choice


def seek_recall(entry: LoggedRun | None, jobs: Jobs) -> None:
    """Start those fits, once for each run. A job that found nothing stays, to say so."""
    if entry is None or not awaits_recall(entry):
        jobs.cancel("recall")
        return
    run = entry.run

    def keep(job: Job) -> None:
        if job.result:
            entry.run = replace(entry.run, held_out=job.result)
            del jobs["recall"]

    if not jobs.find("recall", run.key):
        quick = is_quick(run.dataset, run.resolved)
        jobs.start("recall", run.key, partial(held_out_curve, run), quick, keep)
        jobs.collect()
