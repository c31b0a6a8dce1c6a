"""The threshold on Evaluate: set by hand for one run, or by a wish for all of a table's runs."""

from functools import partial

import streamlit as st

from banknote_lab.errors import InputError
from banknote_lab.runs.run import Run
from banknote_lab.runs.summary import threshold_sentence
from banknote_lab.ui.binding import bound
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.state.wishes import Wish
from banknote_lab.ui.text import plain
from banknote_lab.ui.widgets import watch


def _wish_fields(session: Session, run: Run) -> None:
    stated = session.table.wish.to_query() if session.table.wish else {}

    def state(name: str, text: str) -> None:
        try:
            session.set_wish(Wish.of_text(text, name) if text.strip() else None)
        except InputError as error:
            st.toast(plain(error))

    miss = "forgery" if run.model.schema.banknotes else "positive"
    for name, label, example in (
        ("recall", f"Find this percentage of the {plain(run.task.rows_of(1))}", 90),
        ("miss_cost", f"Or say how many false alarms a missed {miss} costs", 10),
    ):
        mirrored = bound(f"wish.{name}", stated.get(name, ""), partial(state, name))
        st.text_input(label, placeholder=f"such as {example}", autocomplete="off", **mirrored)
    st.caption(
        "A percentage is aimed at on held-out training rows, so the test rows may give a little "
        "more or less. A cost of N makes the threshold 1 / (1 + N), corrected for any class "
        "weights. Either holds for every run on this table."
    )


def _how_it_was_chosen(session: Session, run: Run) -> None:
    by_hand = session.shown and session.shown.own_threshold is not None
    sentence, job = threshold_sentence(run), session.jobs.get("recall")
    if job and not job.done:
        watch(job, "recall")
    elif job:
        cause = job.failure or "Too few training rows can be held out."
        sentence = f"The recall that you asked for is not in force. {cause} {sentence}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if sentence:
            st.caption(plain(sentence), width="content")
        if by_hand or session.table.wish:
            undo = session.set_threshold if by_hand else session.set_wish
            st.button("Reset", on_click=undo, args=(None,), type="tertiary", icon=":material/undo:")


def threshold_controls(session: Session, run: Run) -> None:
    def slide(threshold: float) -> None:
        session.set_threshold(min(max(round(threshold, 6), 0.001), 0.999))

    if run.task.threshold is None:
        return
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center", gap="medium", wrap=False):
            st.slider(
                f"Threshold: answer {plain(run.task.quoted_name)} above",
                min_value=0.0,
                max_value=1.0,
                step=0.01,
                format="%.3g",
                help="It drives every figure here, the form and the model file. It never retrains.",
                **bound("threshold", session.threshold, slide),
            )
            with st.popover("Set a goal"):
                _wish_fields(session, run)
        _how_it_was_chosen(session, run)
