"""What a visitor can take away of a run: a report, the model, and the code that repeats it."""

from functools import partial

import streamlit as st

from banknote_lab.analysis.snippet import python_snippet
from banknote_lab.report import report_html
from banknote_lab.runs.run import Run
from banknote_lab.ui.panels.model_files import download_model
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.state.workspace import Workspace


def compared_runs(session: Session, table: Workspace) -> dict[int, Run]:
    """One table's runs by their numbers, each at the threshold that it would be shown at."""
    return {
        entry.number: entry.run if entry.run.diverged else entry.as_shown
        for entry in session.runs
        if entry.table is table
    }


def report_button(session: Session) -> None:
    """The report is only made on a click."""
    assert session.run is not None
    st.download_button(
        "Download the report",
        partial(report_html, session.run, compared_runs(session, session.table)),
        "banknote-lab-report.html",
        "text/html",
        on_click="ignore",
        icon=":material/description:",
    )


def hand_over(session: Session) -> None:
    if (run := session.run) is None or session.shown is None:
        return
    with st.container(border=True):
        st.markdown(f"**Keep run {session.shown.number}**")
        with st.container(horizontal=True, vertical_alignment="center"):
            report_button(session)
            st.caption("Scores, charts and settings, but none of your rows.")
        more = st.expander(
            "The model file, and Python to repeat it",
            key="keep",
            on_change="rerun",
            type="compact",
        )
        if more.open:
            with more:
                download_model(run.model, "train")
                st.code(python_snippet(run), wrap_lines=True)
