"""The parts of the Compare page."""

from functools import partial

import pandas as pd
import streamlit as st

from banknote_lab.analysis.comparing import comparable_groups, comparison_table, split_description
from banknote_lab.analysis.crossvalidation import (
    MAJORITY,
    MEASURES,
    CrossValidation,
    cross_validate,
)
from banknote_lab.analysis.sweeping import SWEEPS, sweep, sweep_settings
from banknote_lab.analysis.tuning import SPACE, Search, search
from banknote_lab.charts.costs import overlaid_costs
from banknote_lab.charts.evaluation import fold_scores
from banknote_lab.charts.style import SERIES_COLOURS
from banknote_lab.runs.forecast import is_quick
from banknote_lab.runs.run import Run, run_key
from banknote_lab.settings import Settings, describe, spoken, title
from banknote_lab.ui import widgets
from banknote_lab.ui.binding import bound, select, view
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.state.stores import cached_train
from banknote_lab.ui.text import plain

NUMBER_FORMATS = {
    "Test accuracy": "percent",
    "Training accuracy": "percent",
    "Accuracy": "%.4f",
    "AUC": "%.4f",
    "Log loss": "%.4f",
    "Spread": "± %.4f",
}


def _table(table: pd.DataFrame) -> None:
    formats = {
        name: st.column_config.NumberColumn(format=pattern)
        for name, pattern in NUMBER_FORMATS.items()
    }
    st.dataframe(table, hide_index=True, column_config=formats, placeholder="–")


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
    costs = {
        name: run.train_costs if rows == "training" else run.test_costs
        for name, run in named.items()
    }
    key = tuple((name, run.key) for name, run in named.items())
    build = partial(overlaid_costs, costs, rows, log)
    widgets.chart(session, "Cost curves, overlaid", build, key, rows, log)


def _pick_current(session: Session, named: dict[str, Run], key: str) -> None:
    working = {name: run for name, run in named.items() if not run.diverged}
    current = session.run and session.run.key
    on_show = next((name for name, run in working.items() if run.key == current), None)

    def pick(name: str | None) -> None:
        if name:
            session.make_current(working[name])

    select("Current run", working, key, on_show, pick, width=320)


def runs(session: Session, run: Run) -> None:
    if session.view.threshold != 0.5:
        st.caption("Accuracies here are all at a threshold of 0.5, so that the runs compare.")
    groups = comparable_groups(session.history.runs, run)
    for place, group in enumerate(groups):
        if place == 1:
            st.subheader("On other data or splits", anchor=False)
            st.caption(
                "These were tested on other rows, so their scores do not compare with those above."
            )
        st.markdown(f"**{plain(split_description(next(iter(group.values()))))}**")
        _table(comparison_table(group))
        if place == 0:
            named = {f"Run {number}": each for number, each in session.history.runs.items()}
            _pick_current(session, named, "current-run")
            latest = list(group.items())[-len(SERIES_COLOURS) :]
            _overlay(session, {f"Run {number}": each for number, each in latest})
            if len(latest) < len(group):
                st.caption(f"The curves of the latest {len(latest)} runs are drawn.")
            elif len(group) == 1:
                st.caption("Train with other settings, or sweep one, and the runs line up here.")


def sweep_panel(session: Session, run: Run) -> None:
    def start(name: str | None) -> None:
        session.view.sweep = name  # type: ignore[assignment]
        if name:
            variants = sweep_settings(run.resolved, name)
            work = partial(sweep, partial(cached_train, run.dataset), variants)
            session.jobs.start("sweep", tuple(variants), work, is_quick(run.dataset, *variants))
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
    if variants[0].solver != run.resolved.solver and name != "solver":
        st.caption("L-BFGS has no learning rate, so this sweep uses Adam.")
    named = {f"{SWEEPS[name][0]} {spoken(getattr(each.settings, name))}": each for each in swept}
    _overlay(session, named)
    _table(comparison_table(named).drop(columns=title(name), errors="ignore"))
    _pick_current(session, named, "current-swept")


def _sample_note(result: CrossValidation | Search) -> str:
    if result.rows < result.training_rows:
        return f"a sample of {result.rows:,} of the {result.training_rows:,} training rows"
    return f"the {result.rows:,} training rows"


def folds(session: Session, run: Run) -> None:
    st.markdown(
        "One split can flatter a model. This trains the current run's settings on several folds "
        "of the training rows, beside scikit-learn's models with their defaults."
    )
    start = partial(
        session.jobs.start, "folds", run.key, partial(cross_validate, run.dataset, run.settings)
    )
    job = session.jobs.find("folds", run.key)
    unfinished = job is None or (job.done and (job.stopped or job.failure))
    if unfinished and st.button("Cross-validate", type="primary"):
        job = start(quick=False)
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
        f"{len(scores)} stratified folds of {_sample_note(result)}, the same for every model. The "
        "spread is the standard deviation across folds. “Within the noise” means that a paired "
        "test cannot tell that model from this network."
    )


def tune(session: Session, run: Run) -> None:
    def adopt(settings: Settings) -> None:
        session.settings = settings
        session.setting_faults.clear()
        session.request_training()

    st.markdown(
        "A search over size, depth, activation, penalty and solver. Poor candidates are dropped "
        "after each fold, and the test rows play no part."
    )
    # The search stays on show after its winner is adopted, for as long as the split is the same.
    key = run_key(run.dataset, Settings(**run.settings.split))
    job = session.jobs.find("tune", key)
    if (job is None or job.done) and st.button(
        "Search again" if job else "Start the search", type="secondary" if job else "primary"
    ):
        job = session.jobs.start(
            "tune", key, partial(search, run.dataset, run.settings), quick=False
        )
    result: Search | None = widgets.outcome(job, "tune")
    if result is None:
        return
    st.success(f"**Best:** {plain(describe(result.best, list(SPACE)))}.")
    if result.best == run.settings:
        st.caption("The current run has these settings.")
    else:
        st.button("Adopt and train", type="primary", on_click=adopt, args=(result.best,))
    _table(result.table())
    st.caption(
        f"Means over the folds that each candidate reached, within {_sample_note(result)}. The "
        "winner's scores are a little flattered by having been picked."
    )


PANELS = {"runs": runs, "sweep": sweep_panel, "folds": folds, "tune": tune}
