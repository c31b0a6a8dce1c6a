"""Choosing the rows to test on."""

from functools import partial

import streamlit as st

from banknote_lab.charts.split import split_picture
from banknote_lab.errors import InputError
from banknote_lab.runs.separate_test import notes_on_test_file
from banknote_lab.runs.splits import DateOrderNeeded, split_columns
from banknote_lab.tables.dataset import Dataset
from banknote_lab.ui import controls
from banknote_lab.ui.binding import pills, select
from banknote_lab.ui.files import receive
from banknote_lab.ui.panels.reading import layout_corrections, show_notes
from banknote_lab.ui.panels.trouble import Outline, ask_date_order, try_split
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.state.uploads import Upload
from banknote_lab.ui.text import plain

KINDS = {
    "auto": "Auto",
    "random": "Random",
    "group": "By group",
    "time": "By time",
    "file": "Test file",
}
COLUMN_LABELS = {"group": "Keep together the rows with the same", "time": "Order the rows by"}
NO_COLUMN = {
    "group": "A split by group needs a column whose values repeat, and this table has none.",
    "time": "A split by time needs a column of dates or numbers, and this table has none.",
}
DATE_ORDERS = {"day-first": "Day first", "month-first": "Month first"}


def _train_if_it_works(session: Session) -> None:
    if isinstance(try_split(session), Outline):
        session.train_if_quick()


def _join_test_file(session: Session) -> None:
    assert session.dataset is not None
    session.revise(session.table.with_test_file(session.dataset))


def _pick(session: Session, kind: str) -> None:
    session.table.pick_split(kind)
    _join_test_file(session)
    if session.changes:
        _train_if_it_works(session)


def _test_file(session: Session, dataset: Dataset) -> None:
    def take(name: str, content: bytes) -> None:
        table.test_file = Upload(name, content)

    def remove() -> None:
        table.test_file = None
        _join_test_file(session)

    table, file = session.table, session.table.test_file
    if file is None:
        receive("Rows to test on, with their true classes", "test_file", take)
        return
    if file.unread:
        with st.spinner("Reading the test file"):
            _join_test_file(session)
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: {plain(file.name)}", width="stretch")
        st.button("Remove the test file", on_click=remove)
    if table.test_fault:
        st.error(plain(table.test_fault))
    show_notes(notes_on_test_file(dataset))
    layout_corrections(file, "test_file")


def _column(session: Session, dataset: Dataset, kind: str, found: Outline | InputError) -> bool:
    """Gives whether there is any to choose."""

    def pick(column: str) -> None:
        session.table.pick_split(kind, column)
        _train_if_it_works(session)

    columns = session.remember(("split columns",), lambda: split_columns(dataset), False)[kind]
    chosen = session.settings.split_column
    if isinstance(found, Outline | DateOrderNeeded):
        chosen = found.column
    if options := list(dict.fromkeys(filter(None, [*columns, chosen]))):
        select(COLUMN_LABELS[kind], options, "split_column", chosen, pick)
    return bool(options)


def _date_order(session: Session, order: str) -> None:
    def answer(chosen: str) -> None:
        session.table.type_setting("date_order", chosen)
        _train_if_it_works(session)

    pills("Dates are read", DATE_ORDERS, "date_order", order, answer)


def _fault(session: Session, fault: InputError) -> None:
    if not isinstance(fault, DateOrderNeeded):
        st.warning(plain(fault))
    elif session.table.outcome.failure:
        st.caption("The split waits for your answer about the dates, at the top of the page.")
    else:
        ask_date_order(session, fault)


def _outcome(session: Session, dataset: Dataset, found: Outline) -> None:
    waiting = session.table.tests_on_file and found.kind != "file"
    st.markdown("**Until a test file is in use:** " * waiting + plain(found.sentence))
    key = "split picture", *session.settings.split_values.values()
    st.html(session.remember(key, lambda: split_picture(dataset, session.split()), of_run=False))
    if found.date_order != "auto":
        _date_order(session, found.date_order)


def _size_and_seed(session: Session, kind: str) -> None:
    """Only the controls that this kind of split heeds."""
    drawn = kind != "time"
    title = "Test share and seed" if drawn else "Test share"
    more = st.expander(title, key="more-split", on_change="rerun", type="compact")
    if more.open:
        with more:
            controls.setting(session, "test_share")
            if drawn:
                controls.setting_grid(session, ("split_seed", "stratify"))


def split_panel(session: Session, dataset: Dataset) -> None:
    kind = "file" if session.table.tests_on_file else session.settings.split
    pills("How to pick the rows to test on", KINDS, "split", kind, partial(_pick, session))
    found, has_column = try_split(session), True
    with st.container():
        if kind == "file":
            _test_file(session, dataset)
        elif kind in COLUMN_LABELS:
            has_column = _column(session, dataset, kind, found)
    with st.container():
        if isinstance(found, Outline):
            _outcome(session, dataset, found)
        else:
            _fault(session, found if has_column else InputError(NO_COLUMN[kind]))
    made = found.kind if isinstance(found, Outline) else kind
    if made != "file":
        _size_and_seed(session, made)
