"""What surrounds every page: navigation, the heading, notices and the address bar."""

import threading

import streamlit as st

from banknote_lab.models.model import Model
from banknote_lab.paths import APP_FOLDER
from banknote_lab.runs.diagnosis import diagnose
from banknote_lab.runs.run import Run
from banknote_lab.setting_text import describe
from banknote_lab.tables.phrases import count
from banknote_lab.ui import presence
from banknote_lab.ui.panels.kept_work import forget_button, kept_work_notices
from banknote_lab.ui.panels.share import awaited_runs_notice, share_button
from banknote_lab.ui.panels.trouble import failure
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain
from banknote_lab.ui.widgets import diagnosis, watch

LOGO = str(APP_FOLDER / ".streamlit" / "logo.svg")
ICONS = {
    "home": "home",
    "data": "table_chart",
    "train": "model_training",
    "evaluate": "fact_check",
    "classify": "payments",
    "compare": "compare_arrows",
    "inside": "hub",
}
WITH_OWN_CAPTION = ("Home", "Inside")

_this_run = threading.local()


def page_file(name: str) -> str:
    return str(APP_FOLDER / "pages" / f"{name}.py")


def navigation() -> st.Page:
    # The icon comes first. Otherwise the browser fetches the page's own from a font host.
    st.set_page_config(page_icon=LOGO, layout="wide")
    st.logo(LOGO, size="large")
    pages = [
        st.Page(
            page_file(name), title=name.title(), icon=f":material/{icon}:", default=name == "home"
        )
        for name, icon in ICONS.items()
    ]
    return st.navigation(pages, position="top")


def surround(page: str) -> None:
    st.set_page_config("Banknote Lab" if page == "Home" else f"{page} · Banknote Lab")
    session = _open_session(page)
    _heading(session)
    _notices(session)


def _open_session(page: str) -> Session:
    """This visitor's session, brought up to date. A new one starts from the address."""
    arriving = "session" not in st.session_state
    _this_run.entered = True
    session = presence.current_session(page)
    session.turn_to(page)
    session.catch_up()
    if not arriving:  # Its address is true as it is, and another would be a step for Back.
        write_address(session)
    return session


def enter_page() -> Session:
    """Every page starts with this.

    Until `st.navigation` has run in a process, Streamlit serves a deep link straight from
    `pages/` and skips the entry script. Calling it and starting again puts that right.
    """
    if not getattr(_this_run, "entered", False):
        navigation()
        st.rerun()
    _this_run.entered = False
    return st.session_state.session


def write_address(session: Session) -> None:
    query = session.address = session.link().to_query()
    if st.query_params.to_dict() != query:
        st.query_params.from_dict(query)


def _on_show(session: Session) -> str:
    dataset, model, shown = session.dataset, session.model, session.shown
    if dataset is None:
        return "A model from a file" if model else "No table and no model"
    data = f"{plain(dataset.name)}, {count(len(dataset.features), 'row')}"
    if model is None or shown is None:
        return f"{data} · not trained yet"
    moved = "" if model.threshold in (None, 0.5) else f" · threshold {model.threshold:.3g}"
    return f"{data} · Run {shown.number}: {_in_plain_words(model)}{moved}"


def _in_plain_words(model: Model) -> str:
    hidden = model.network.sizes[1:-1]
    if model.members > 1:
        return f"{model.members} networks, averaged"
    if not hidden:
        return "a network with no hidden layer"
    layers = f" in {len(hidden)} layers" * (len(hidden) > 1)
    return f"a network of {count(sum(hidden), 'unit')}{layers}"


def _heading(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.title("Banknote Lab" if session.page == "Home" else session.page, anchor=False)
        share_button(session)
    if session.page not in WITH_OWN_CAPTION:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(_on_show(session), width="content")
            forget_button(session)


def _notices(session: Session) -> None:
    # One container, so that the page below keeps its place whether or not there are any.
    with st.container():
        if session.link_faults:
            faults = "".join(f"\n- {plain(fault)}" for fault in session.link_faults)
            st.warning(f"**This link has faults, so defaults stand in for these:**{faults}")
            st.button("Dismiss", on_click=session.link_faults.clear)
        kept_work_notices(session)
        if session.page == "Compare":
            awaited_runs_notice(session)
        if session.page != "Train":
            _training_notices(session)


def _training_notices(session: Session) -> None:
    if job := session.jobs.get("train"):
        watch(job, "train")
        return
    outcome = session.table.outcome
    failure(session)
    if outcome.diverged:
        diagnosis(diagnose(outcome.diverged), session)
    elif not outcome.failure and (session.changes or (session.dataset and session.run is None)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(waiting_message(session))
            st.button("Train now", on_click=session.train)


def waiting_message(session: Session) -> str:
    if session.run:
        changed = plain(describe(session.settings, session.changes)[:300])
        if session.awaited_here and session.awaited_here.failed == session.settings:
            return (
                f"**These settings gave the link's sender no model:** {changed}. They may take a "
                "while, so they wait for you. On show is the run before them."
            )
        return f"**Settings changed since the run on show:** {changed}."
    return "**Nothing is trained yet.** These settings may take a while, so they wait for you."


def go_to(name: str, label: str) -> None:
    st.page_link(page_file(name), label=label, icon=f":material/{ICONS[name]}:")


def next_steps(**labels: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Next", width="content")
        for name, label in labels.items():
            go_to(name, label)


def offer_data(session: Session, need: str) -> None:
    """For a page that has no table to work on."""
    if session.table.loaded:
        st.info(f"{need} A model file holds no rows, so pick or upload a table first.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if working := [entry for entry in session.runs if not entry.run.diverged]:
            last = working[-1]
            st.button(f"Back to run {last.number}", on_click=session.make_current, args=(last,))
        st.button("Use the banknotes", on_click=session.open_table, args=("banknotes",))
        go_to("data", "Pick or upload a table")
        go_to("classify", "Classify with a model file")


def require_run(session: Session, need: str) -> Run:
    """The run on show. Without one, the page says what it needs and ends here."""
    if session.run is None:
        if session.dataset is None:
            offer_data(session, need)
        else:
            st.caption(f"{need} It will appear here once there is a trained model.")
            next_steps(train="Go to training")
        st.stop()
    return session.run
