import time

import streamlit as st

from banknote_lab.charts.costs import cost_curves
from banknote_lab.runs.diagnosis import diagnose
from banknote_lab.ui import controls, shell, widgets
from banknote_lab.ui.panels.train import run_panel
from banknote_lab.ui.state.jobs import Job
from banknote_lab.ui.text import plain

session = shell.enter_page()
if session.dataset is None:
    shell.offer_data(session, "Training needs a table.")
    st.stop()


def live_curves(job: Job) -> None:
    widgets.draw(cost_curves(*job.curves, session.view.log_scale), "Cost curves so far")


with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.preset_picker(session)
    st.button(
        "Train",
        type="primary",
        icon=":material/play_arrow:",
        on_click=session.request_training,
        disabled=bool(session.setting_faults),
        width=140,
    )
results, choices = st.columns([3, 2], gap="medium")

with results:
    job, run = session.jobs.get("train"), session.diverged or session.run
    with st.container():
        if job:
            widgets.watch(job, "train", live_curves)
        elif session.training_failure:
            st.error(plain(session.training_failure))
        elif run is None or (session.changes and run.settings != session.settings):
            st.info(f"{shell.waiting_message(session)} Press Train.")
        for found in diagnose(run) if run and not job else []:
            widgets.finding(found)
    if run and not job:
        run_panel(session, run)

with choices:
    controls.setting_grid(session, controls.COMMON)
    more = st.expander("More settings", key="more-settings", on_change="rerun")
    if more.open or session.setting_faults.keys() & controls.RARE:
        with more:
            controls.setting_grid(session, controls.RARE)
    # On a phone the Train button and the curves are by now a screen above.
    if st.button(
        "Train with these settings",
        on_click=session.request_training,
        disabled=bool(session.setting_faults),
        width="stretch",
    ):
        widgets.scroll_into_view("h1", time.monotonic_ns())

shell.next_steps(evaluate="Evaluate this run", compare="Compare and tune", inside="Look inside")
