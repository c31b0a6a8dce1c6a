"""The parts of the Compare page."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from banknote_lab.analysis.comparing import (
    comparison_table,
    runs_to_draw,
    same_test_rows,
    table_description,
    with_own_choices,
)
from banknote_lab.analysis.crossvalidation import (
    MAJORITY,
    MEASURES,
    CrossValidation,
    cross_validate,
)
from banknote_lab.analysis.sweeping import SWEEPS, named_runs, sweep_remark, sweep_settings
from banknote_lab.analysis.tuning import SPACE, Search, search
from banknote_lab.charts.costs import overlaid_costs
from banknote_lab.charts.evaluation import fold_scores
from banknote_lab.charts.style import SERIES_COLOURS
from banknote_lab.runs.forecast import is_quick
from banknote_lab.runs.run import Run, run_key
from banknote_lab.setting_text import describe
from banknote_lab.settings import Settings, title
from banknote_lab.ui import widgets
from banknote_lab.ui.binding import bound, select, view
from banknote_lab.ui.panels.handover import compared_runs, report_button
from banknote_lab.ui.state.jobs import Work
from banknote_lab.ui.state.run_log import LoggedRun
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain

NUMBER_FORMATS = {
    "Test accuracy": "percent",
    "Recall": "percent",
    "Precision": "percent",
    "Threshold": "%.3f",
    "Accuracy": "%.4f",
    "AUC": "%.4f",
    "Log loss": "%.4f",
    "Spread": "± %.4f",
}


def _table(table: pd.DataFrame) -> None:
    widgets.show_table(table.loc[:, (table != "").any()], NUMBER_FORMATS)
    if "Threshold" in table:
        st.caption("Each run is counted at its own threshold. AUC and log loss depend on none.")


def _overlay(session: Session, named: dict[str, Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        rows, log = session.view.curves, session.view.log_scale
        st.segmented_control(
            "Curves",
            ["training", "test"],
            required=True,
            format_func=lambda part: f"{part.title()} cost",
            label_visibility="collapsed",
            **bound(*view(session, "curves", rows), "default"),
        )
        widgets.log_scale_toggle(session)
    key = tuple((name, run.key) for name, run in named.items())
    build = partial(overlaid_costs, named, rows, log)
    widgets.chart(session, "Cost curves, overlaid", build, key, rows, log)


def _pick_current(session: Session, named: dict[str, LoggedRun], key: str) -> None:
    working = {name: entry for name, entry in named.items() if not entry.run.diverged}
    on_show = next((name for name, entry in working.items() if entry is session.shown), None)

    def pick(name: str | None) -> None:
        if name:
            session.make_current(working[name])

    select("Current run", working, key, on_show, pick, width=240)


def _remove_one(session: Session) -> None:
    others = {it.number: _named(session, it) for it in session.runs if it is not session.shown}
    if others:
        remove, name = session.runs.remove, others.__getitem__
        select("Remove a run", others, "remove", None, remove, format_func=name, width=240)


def _named(session: Session, entry: LoggedRun) -> str:
    elsewhere = "" if entry.table is session.table else f", on {entry.run.dataset.name}"
    return f"Run {entry.number}{elsewhere}"


def runs(session: Session, run: Run) -> None:
    own = compared_runs(session, session.table)
    table = comparison_table(own, run)
    st.markdown(f"**{plain(table_description(run))}**")
    _table(table)
    if not all(same_test_rows(each, run) for each in own.values()):
        st.caption("Scores on other rows than the current run's do not compare with its scores.")
    if len(session.runs) > 1:
        with st.container(horizontal=True):
            _pick_current(session, {_named(session, it): it for it in session.runs}, "current-run")
            _remove_one(session)
    drawn = runs_to_draw(own, run, len(SERIES_COLOURS))
    _overlay(session, {f"Run {number}": each for number, each in drawn.items()})
    if len(drawn) < len(own):
        st.caption(f"The current run and the latest others are drawn: {len(drawn)} in all.")
    elif len(own) == 1:
        st.caption("Train with other settings, or sweep one, and the runs line up here.")
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        report_button(session)
        widgets.csv_button("Runs as CSV", lambda: table, "runs.csv")

    others = dict.fromkeys(each.table for each in session.runs if each.table is not session.table)
    if others:
        st.subheader("On other tables", anchor=False)
    for group in map(partial(compared_runs, session), others):
        latest = group[max(group)]
        st.markdown(f"**{plain(table_description(latest))}**")
        _table(comparison_table(group, latest))


def sweep_panel(session: Session, run: Run) -> None:
    def start(name: Any) -> None:
        session.view.sweep = name
        if name:
            session.start_sweep(sweep_settings(run.resolved, name))
        else:
            session.jobs.cancel("sweep")

    name = session.view.sweep
    st.pills(
        "Try several values of one setting, and hold the rest as in the current run",
        list(SWEEPS),
        format_func=lambda each: SWEEPS[each][0],
        wrap=True,
        **bound("sweep", name, start, "default"),
    )
    if name is None:
        return
    variants = sweep_settings(run.resolved, name)
    if session.jobs.find("sweep", tuple(variants)) is None:
        if not is_quick(run.dataset, *variants):
            st.button("Run this sweep", type="primary", on_click=start, args=(name,))
            return
        start(name)
    swept: list[Run] | None = widgets.outcome(session.jobs.find("sweep", tuple(variants)), "sweep")
    if not swept:
        return
    session.jobs.collect()
    if remark := sweep_remark(run.resolved, name):
        st.caption(remark)
    named = named_runs(swept, name)
    _overlay(session, named)
    _table(comparison_table(named, swept[0]).drop(columns=title(name), errors="ignore"))
    st.caption("The best has the lowest log loss on the test rows, which flatters it a little.")
    logged = {label: session.runs.find_alike(session.table, it) for label, it in named.items()}
    _pick_current(session, {label: each for label, each in logged.items() if each}, "current-swept")


def _sample_note(result: CrossValidation | Search) -> str:
    if result.rows < result.training_rows:
        return f"a sample of {result.rows:,} of the {result.training_rows:,} training rows"
    return f"the {result.rows:,} training rows"


def _starter(session: Session, kind: str, key: str, work: Work) -> Callable[[], None]:
    def start() -> None:
        session.jobs.start(kind, key, work, quick=False)

    return start


def folds(session: Session, run: Run) -> None:
    st.markdown(
        "One split can flatter a model. This trains the current run's settings on several folds "
        "of the training rows, beside scikit-learn's models with their defaults."
    )
    job = session.jobs.find("folds", run.key)
    if job is None or (job.done and (job.stopped or job.failure)):
        work = partial(cross_validate, run.dataset, run.settings)
        st.button(
            "Cross-validate", type="primary", on_click=_starter(session, "folds", run.key, work)
        )
    result: CrossValidation | None = widgets.outcome(job, "folds")
    if result is None:
        return
    measure = st.segmented_control(
        "Measure", MEASURES, default="AUC", required=True, key="measure", persist_state="session"
    )
    scores = result.scores[measure]
    _table(result.summary(measure))
    build = partial(fold_scores, scores.drop(columns=MAJORITY), measure)
    widgets.chart(session, "Scores on each fold", build, measure, len(scores))
    st.caption(
        f"{len(scores)} folds of {_sample_note(result)}, the same for every model. "
        f"{plain(run.split.folding)} The spread is the standard deviation across folds. “Within "
        "the noise” means that a paired test cannot tell that model from this network."
    )
    if measure == "Accuracy" and run.task.threshold not in (None, 0.5):
        st.caption("Every model is counted at a threshold of 0.5 here, and not at the run's own.")


def tune(session: Session, run: Run) -> None:
    st.markdown(
        "This tries a few kinds of network beside your own, on folds of the training rows. "
        "The test rows play no part."
    )
    # The search stays on show after its winner is adopted, for as long as the split is the same.
    key = run_key(run.dataset, Settings(**run.settings.split_values))
    job = session.jobs.find("tune", key)
    if job is None or job.done:
        work = partial(search, run.dataset, run.settings)
        st.button(
            "Search again" if job else "Start the search",
            type="secondary" if job else "primary",
            on_click=_starter(session, "tune", key, work),
        )
    result: Search | None = widgets.outcome(job, "tune")
    if result is None:
        return
    st.success(f"**Best:** {plain(describe(result.best, list(SPACE)))}.")
    winner = with_own_choices(result.best, session.settings)
    if since := winner.differences(result.best):
        st.warning(
            f"**This result is old:** it was found with {plain(describe(result.best, since))}. "
            "Adopting it keeps your newer choice. Train and search again to take that into account."
        )
    if winner == run.settings:
        st.caption("The current run has these settings.")
    else:
        st.button("Adopt and train", type="primary", on_click=session.train, args=(winner,))
        if moved := [name for name in winner.differences(session.settings) if name not in SPACE]:
            st.caption(f"It also sets {plain(describe(winner, moved))}.")
    _table(result.table())
    st.caption(
        f"{result.method} It used {_sample_note(result)}. {plain(run.split.folding)} The winner's "
        "scores are a little flattered by having been picked."
    )


PANELS = {"runs": runs, "sweep": sweep_panel, "folds": folds, "tune": tune}
