"""What surrounds every page: navigation, the heading, notices and the address bar."""

import threading
from urllib.parse import urlencode

import streamlit as st

from banknote_lab.paths import APP_FOLDER
from banknote_lab.runs.diagnosis import diagnose
from banknote_lab.runs.run import Run
from banknote_lab.settings import describe
from banknote_lab.tables.phrases import count
from banknote_lab.ui import presence
from banknote_lab.ui.panels.model_files import download_model
from banknote_lab.ui.state.links import read_link
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.streamlit_internals import adjust_frontend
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

# Streamlit's own copy button needs a mouse, and the clipboard API needs HTTPS.
COPY_BUTTON = """<button id="copy-link" style="font:inherit;color:#fff;background:#0b7a6d;border:0;
border-radius:.5rem;padding:.45rem 1rem;cursor:pointer">Copy the link</button>
<script>document.getElementById("copy-link").onclick = event => {
  getSelection().selectAllChildren(document.querySelector(".st-key-shared-link code"));
  event.target.textContent = document.execCommand("copy") ? "Copied" : "Selected: now copy it";
}</script>"""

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


def open_session(page: str) -> Session:
    """This visitor's session, brought up to date. A new one starts from the address."""
    adjust_frontend()
    arriving = "session" not in st.session_state
    if arriving:
        st.session_state.session = Session.of_link(read_link(st.query_params.to_dict()))
        presence.attach(st.session_state.session)
    session: Session = st.session_state.session
    _this_run.entered = True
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
    query = session.link().to_query()
    if st.query_params.to_dict() != query:
        st.query_params.from_dict(query)


def _on_show(session: Session) -> str:
    model, shown = session.model, session.shown
    if session.dataset is None and model is None:
        return "No data and no model"
    data = "Model from a file, without its data"
    if dataset := session.dataset:
        data = f"{plain(dataset.name)}, {count(len(dataset.features), 'row')}"
    if model is None:
        return f"{data} · not trained yet"
    number = f"Run {shown.number}: " if shown else ""
    moved = "" if model.threshold in (None, 0.5) else f" · threshold {model.threshold:.3g}"
    return f"{data} · {number}{model.architecture}{moved}"


def heading(session: Session, title: str, say_what_is_on_show: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.title(title, anchor=False)
        share = st.popover("Share", icon=":material/share:", key="share", on_change="rerun")
    if say_what_is_on_show:
        st.caption(_on_show(session))
    if share.open:
        with share:
            _share(session)


def _share(session: Session) -> None:
    if session.dataset and session.dataset.bundled:
        address = (st.context.url or "").split("?")[0]
        st.markdown("This link restores the page, with its data, settings and verdict.")
        link = f"{address}?{urlencode(session.link().to_query(), safe=',:')}"
        with st.container(key="shared-link"):
            st.code(link, language=None, wrap_lines=True, height=110)
        st.html(COPY_BUTTON, unsafe_allow_javascript=True)
        return
    st.markdown("Your rows never go into a link, so a link cannot show this to someone else.")
    if session.model:
        st.markdown("Send the model file instead. They can load it on the Classify page.")
        download_model(session.model, "share")


def notices(session: Session, on_train_page: bool) -> None:
    # One container, so that the page below keeps its place whether or not there are any.
    with st.container():
        if session.link_faults:
            faults = "".join(f"\n- {plain(fault)}" for fault in session.link_faults)
            st.warning(f"**This link has faults, so defaults stand in for these:**{faults}")
            st.button("Dismiss", on_click=session.link_faults.clear)
        if session.lost:
            what = "an uploaded table" if session.lost == "upload" else "a model file"
            st.warning(
                f"**This page was showing {what}, which is no longer here.** Files are never "
                "stored or put into links, so a reload loses them. Upload it again to go on."
            )
        if not on_train_page:
            _training_notices(session)


def _training_notices(session: Session) -> None:
    if job := session.jobs.get("train"):
        watch(job, "train")
        return
    outcome = session.table.outcome
    if outcome.failure:
        st.error(plain(outcome.failure))
    if outcome.diverged:
        diagnosis(diagnose(outcome.diverged))
    elif session.changes or (session.dataset and session.run is None):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(waiting_message(session))
            st.button("Train now", on_click=session.train)


def waiting_message(session: Session) -> str:
    if session.run:
        changed = plain(describe(session.settings, session.changes)[:300])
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
