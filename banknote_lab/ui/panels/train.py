"""The parts of the Train page."""

import time
from functools import partial

import streamlit as st

from banknote_lab.charts.costs import cost_curves
from banknote_lab.models import phrases
from banknote_lab.runs.diagnosis import diagnose
from banknote_lab.runs.run import Run
from banknote_lab.runs.summary import course, threshold_sentence
from banknote_lab.setting_text import describe
from banknote_lab.settings import STOPPING_FIELDS, Settings
from banknote_lab.ui import controls, shell, widgets
from banknote_lab.ui.panels import trouble
from banknote_lab.ui.state.jobs import Job
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain

COMMON = ("layers", "solver", "learning_rate", "epochs")
MORE = {
    "The network": ("activation", "scaling", "members", "bins"),
    "How it learns": ("batch_size", "momentum", "penalty", "class_weight", "init", "seed"),
    "When it stops": STOPPING_FIELDS,
}


def _ending(session: Session, run: Run) -> str:
    """Why a run took fewer epochs than it could have."""
    if run.stop_reason == "stopped":
        timed_out = session.shown and session.shown.timed_out
        cause = "Reached the time limit" if timed_out else "Stopped"
        return f"**{cause} at epoch {run.epochs:,}, and kept the result so far.**"
    if run.epochs == run.resolved.epochs:
        return ""
    return {
        "converged": "It ended early, because the cost had stopped falling.",
        "early_stopping": "It ended early, because the rows set aside had stopped improving.",
    }.get(run.stop_reason, "")


def _summary(session: Session, run: Run) -> None:
    if not run.diverged:
        test, training = run.test, run.train
        finds = f"**{plain(run.task.outcome(test))}** " * run.seeks_rare_class
        st.markdown(
            f"{finds}**Test: {test.right_of} right ({phrases.percent(test.accuracy)}).** "
            f"Training: {training.right_of} ({phrases.percent(training.accuracy)})."
        )
        if run.recipe:
            st.markdown(run.recipe)
        _course(session, run)
    elif session.run:
        st.markdown("This is the diverged run's curve. Every other page keeps the working model.")


def _course(session: Session, run: Run) -> None:
    sentences = [plain(threshold_sentence(run))]
    sentences += [f"Cost {course(run)} ({phrases.duration(run.seconds)}).", _ending(session, run)]
    if run.settings.terms:
        sentences.append(f"It has {describe(run.settings, ['terms'])}, as chosen on Inside.")
    if session.table.outcome.from_cache:
        sentences.append("**From the cache: this exact run had been made before.**")
    st.caption(" ".join(filter(None, sentences)))


def _finished(session: Session, run: Run) -> None:
    with st.container(gap="xxsmall"):
        _summary(session, run)
    log = session.view.log_scale
    build = partial(cost_curves, run.train_costs, run.test_costs, log)
    widgets.chart(session, "Cost curves", build, log, run.key)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        widgets.log_scale_toggle(session)
        widgets.csv_button("Curves as CSV", run.cost_table, "cost-curves.csv")


def results(session: Session) -> None:
    def live_curves(job: Job) -> None:
        widgets.draw(cost_curves(*job.curves, session.view.log_scale), "Cost curves so far")

    job, outcome = session.jobs.get("train"), session.table.outcome
    run = outcome.diverged or session.run
    with st.container():
        if job:
            widgets.watch(job, "train", live_curves)
        elif session.table.refused:
            st.error(plain(" ".join(why for _, why in session.table.refused.values())))
        elif outcome.failure:
            trouble.failure(session)
        elif run is None or (session.changes and not outcome.diverged):
            st.info(f"{shell.waiting_message(session)} Press Train.")
        if run and not job:
            widgets.diagnosis(diagnose(run), session)
    if run and not job:
        _finished(session, run)


def top_bar(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.preset_picker(session)
        st.button(
            "Train", type="primary", icon=":material/play_arrow:", on_click=session.train, width=140
        )


def _changed_out_of_sight(settings: Settings) -> list[str]:
    folded = {name for names in MORE.values() for name in names} - settings.ignored
    return [name for name in settings.differences(Settings()) if name in folded]


def choices(session: Session) -> None:
    controls.setting_grid(session, COMMON)
    more = st.expander("More settings", key="more-settings", on_change="rerun")
    if more.open:
        with more:
            for heading, names in MORE.items():
                st.markdown(f"**{heading}**")
                controls.setting_grid(session, names)
    elif changed := _changed_out_of_sight(session.settings):
        st.caption(f"Changed there: {describe(session.settings, changed)}.")
    # On a phone the Train button and the curves are by now a screen above.
    if st.button("Train with these settings", on_click=session.train, width="stretch"):
        widgets.scroll_into_view("h1", time.monotonic_ns())
