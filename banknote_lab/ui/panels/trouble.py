"""Why the rows cannot be split or trained on, and the question that can put it right."""

from typing import NamedTuple

import streamlit as st

from banknote_lab.errors import InputError
from banknote_lab.runs.splits import DateOrderNeeded
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain


class Outline(NamedTuple):
    """A split without its rows, and so small enough to remember."""

    kind: str
    column: str | None
    sentence: str
    date_order: str


def try_split(session: Session) -> Outline | InputError:
    """What comes of the split that the controls describe."""

    def attempt() -> Outline | InputError:
        try:
            split = session.split()
        except InputError as error:
            return error.with_traceback(None)  # Which would keep the rows alive.
        return Outline(split.kind, split.column, split.sentence, split.resolved["date_order"])

    key = "split", *session.settings.split_values.values()
    return session.remember(key, attempt, of_run=False)


def ask_date_order(session: Session, need: DateOrderNeeded) -> None:
    def answer(order: str) -> None:
        session.table.type_setting("date_order", order)
        session.train()

    st.info(plain(need.question), icon=":material/calendar_month:")
    with st.container(horizontal=True):
        for order, meaning in need.answers.items():
            st.button(meaning, type="primary", on_click=answer, args=(order,))


def failure(session: Session) -> None:
    """Of the last training, if it failed."""
    if not (message := session.table.outcome.failure):
        return
    fault = try_split(session)
    if isinstance(fault, DateOrderNeeded):
        ask_date_order(session, fault)
    elif not (isinstance(fault, InputError) and session.page == "Data"):  # It is by its control.
        st.error(plain(message))
