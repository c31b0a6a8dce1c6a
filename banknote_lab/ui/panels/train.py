"""A finished run on the Train page."""

from functools import partial

import streamlit as st

from banknote_lab.analysis.snippet import python_snippet
from banknote_lab.charts.costs import cost_curves
from banknote_lab.runs import phrases
from banknote_lab.runs.run import Run
from banknote_lab.settings import AUTO_FIELDS, describe
from banknote_lab.tables.export import to_csv
from banknote_lab.ui import widgets
from banknote_lab.ui.panels.model_files import download_model
from banknote_lab.ui.state.session import Session


def _summary(session: Session, run: Run) -> None:
    if not run.diverged:
        training, test = session.tallies()
        st.markdown(
            f"**Test: {phrases.right_of(test)} right ({phrases.percent(test.accuracy)}).** "
            f"Training: {phrases.right_of(training)} ({phrases.percent(training.accuracy)})."
        )
    elif session.run:
        st.markdown("This is the diverged run's curve. Every other page keeps the working model.")
    sentences = [f"Cost {phrases.course(run)} ({phrases.duration(run.seconds)})."]
    automatic = [name for name in AUTO_FIELDS if getattr(run.settings, name) == "auto"]
    if chosen := [name for name in automatic if name not in run.resolved.ignored]:
        choices = describe(run.resolved, chosen).replace("epochs", "epochs at most")
        sentences.append(f"Auto chose: {choices}.")
    if session.training_note:
        sentences.append(f"**{session.training_note}**")
    st.caption(" ".join(sentences))


def run_panel(session: Session, run: Run) -> None:
    with st.container(gap="xxsmall"):
        _summary(session, run)
    log = session.view.log_scale
    build = partial(cost_curves, run.train_costs, run.test_costs, log)
    widgets.chart(session, "Cost curves", build, log, run.key)
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.log_scale_toggle(session)
        st.download_button(
            "Curves as CSV",
            lambda: to_csv(run.cost_table()),
            "cost-curves.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
    if run.diverged:
        return
    keep = st.expander("Keep this run: model file and Python", key="keep", on_change="rerun")
    if keep.open:
        with keep:
            download_model(run.model.with_threshold(session.view.threshold), "train")
            reading = session.readings.get(run.dataset, {})
            st.code(python_snippet(run, session.view.threshold, reading))
