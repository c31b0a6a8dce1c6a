"""The threshold on Evaluate: set by hand for one run, or by a wish for all of a table's runs."""

import streamlit as st

from banknote_lab.errors import InputError
from banknote_lab.runs.run import Run
from banknote_lab.runs.summary import threshold_sentence
from banknote_lab.settings import to_text
from banknote_lab.ui.binding import bound
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.state.wishes import Wish
from banknote_lab.ui.text import plain


def threshold_controls(session: Session, run: Run) -> None:
    def slide(threshold: float) -> None:
        session.set_threshold(min(max(round(threshold, 6), 0.001), 0.999))

    def state_cost(text: str) -> None:
        try:
            session.set_wish(Wish.of_text(text) if text.strip() else None)
        except InputError as error:
            st.toast(plain(error))

    if run.task.threshold is None:
        return
    slider, cost = st.columns([3, 2], gap="medium")
    with slider:
        st.slider(
            f"Threshold: answer {plain(run.task.worded[1])} above this probability",
            min_value=0.0,
            max_value=1.0,
            step=0.01,
            format="%.3g",
            help="It drives every figure here, the form and the model file. It never retrains.",
            **bound("threshold", session.threshold, slide),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if sentence := threshold_sentence(run):
                st.caption(plain(sentence))
            if session.shown and session.shown.own_threshold is not None:
                st.button("Reset", on_click=session.set_threshold, args=(None,), type="tertiary")
    miss, wish = "forgery" if run.model.schema.banknotes else "positive", session.table.wish
    cost.text_input(
        f"Or say how many false alarms a missed {miss} costs",
        placeholder="such as 10",
        autocomplete="off",
        help="The threshold becomes 1 / (1 + N), for every run on this table. Balanced class "
        "weights inflate the probabilities, and are corrected for.",
        **bound("miss-cost", to_text(wish and wish.miss_cost), state_cost),
    )
