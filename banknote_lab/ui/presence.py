"""Which work belongs to the browser tab that this script runs for. presence.js is the tab's side.

One load of the page only ever has one Session. To change to another, the tab loads the page anew.
"""

import secrets
import threading
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NoReturn

import streamlit as st
from pydantic import BaseModel, Field, ValidationError
from streamlit.delta_generator import DeltaGenerator

from banknote_lab.hosting import memory
from banknote_lab.ui.state.keeping import Fate, Keeper, Kept
from banknote_lab.ui.state.links import read_link
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.streamlit_internals import Connection, adjust_frontend

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
SWEEP_SECONDS = 5
PATIENCE_SECONDS = 20
"""How long a tab has to give its keys, before it is taken to have none."""

KEEPER = Keeper()
memory.when_short.append(KEEPER.make_room)


class _Answer(BaseModel):
    question: str = ""
    keys: list[str] = Field([], max_length=20)
    reloaded: bool = False


@dataclass
class Tab:
    question: str = field(default_factory=lambda: secrets.token_hex(4))
    was_waited_for: bool = False
    key: str = ""
    other_keys: list[str] = field(default_factory=list)
    """To the work that the tab had before it was pointed at a link."""
    fate: Fate | None = None
    """Of the work that the tab came back for in vain."""
    arrived_on: str | None = None
    """The page that it opened on as a link, until it goes to another."""
    leaving: dict[str, object] | None = None

    @property
    def earlier(self) -> Kept | None:
        found = filter(None, map(KEEPER.get, self.other_keys))
        return next((kept for kept in found if kept.session.has_work), None)

    def go_back(self) -> None:
        if kept := self.earlier:
            kept.session.address = kept.session.link().to_query()
            self.leaving = {"key": kept.key, "load": kept.session.address}

    def forget(self) -> None:
        keys = [self.key, *self.other_keys]
        KEEPER.forget(keys)
        self.leaving = {"news": " ".join([*keys, "forgotten"]), "load": {}}

    def take_back(self) -> None:
        if kept := KEEPER.get(self.key):
            self.leaving = {"load": kept.session.address}

    def start_afresh(self) -> None:
        query = st.query_params.to_dict()
        keys, is_public = [self.key, *self.other_keys], read_link(query).dataset is not None
        self.leaving = {"key": "", "drop": keys, "load": query if is_public else {}}


def this_tab() -> Tab:
    tab: Tab = st.session_state.setdefault("tab", Tab())
    return tab


def current_session(page: str) -> Session:
    """The tab's own, or a new one from the address. The script ends here if it has moved on."""
    hidden, tab, connection = adjust_frontend(), this_tab(), Connection.of_this_run()
    if "session" not in st.session_state:
        tab.arrived_on = page
        answer, is_browser = _answer(tab), connection and st.context.url
        if is_browser and not (answer or tab.was_waited_for):
            _wait_for_answer(hidden, tab)
        st.session_state.session = _arrive(tab, answer or _Answer(), connection)
    if connection:
        connection.drop_old_callbacks()
        _tell(hidden, tab, connection)
    session: Session = st.session_state.session
    return session


def _send(hidden: DeltaGenerator, **data: object) -> None:
    mount = st.components.v2.component("presence", js=SCRIPT)
    with hidden:
        mount(key="presence", data=data, on_answer_change=lambda: None, on_news_change=lambda: None)


def _wait_for_answer(hidden: DeltaGenerator, tab: Tab) -> NoReturn:
    """Nothing is drawn meanwhile. The answer starts another run, in place of this one."""
    _send(hidden, question=tab.question)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline and not _answer(tab):
        time.sleep(0.05)
    tab.was_waited_for = True
    st.rerun()


def _answer(tab: Tab) -> _Answer | None:
    try:
        answer = _Answer.model_validate(st.session_state.get("presence", {}).get("answer"))
    except ValidationError:
        return None
    return answer if answer.question == tab.question else None


def _arrive(tab: Tab, answer: _Answer, connection: Connection | None) -> Session:
    query, keys = st.query_params.to_dict(), [key for key in answer.keys if key]
    kept = connection and KEEPER.resume(keys, query, answer.reloaded, connection)
    session = kept.session if kept else Session.of_link(read_link(query))
    session.address = query
    if connection:
        _start_sweeping()
        if kept is None:
            tab.fate = KEEPER.fate(keys[0]) if keys else None
        else:
            tab.arrived_on = None
        tab.key = (kept or KEEPER.keep(session, connection)).key
        tab.other_keys = [key for key in keys if key != tab.key]
    if tab.fate == "forgotten":
        KEEPER.sweep()  # The page that showed it has only now closed.
    return session


def _tell(hidden: DeltaGenerator, tab: Tab, connection: Connection) -> None:
    kept = KEEPER.get(tab.key)
    if kept is None and tab.leaving is None:  # Another tab has had it forgotten.
        tab.leaving = {"load": {}}
    gone = [key for key in tab.other_keys if KEEPER.get(key) is None]
    _send(hidden, **{"key": tab.key, "drop": gone, "news": tab.key} | (tab.leaving or {}))
    if kept is None or tab.leaving:
        st.stop()
    if kept.holder != connection:
        _say_moved(tab)


def _say_moved(tab: Tab) -> NoReturn:
    st.title("Banknote Lab", anchor=False)
    st.info("**Your work has moved to another tab.** It can be open in only one at a time.")
    with st.container(horizontal=True):
        st.button("Bring it back here", type="primary", on_click=tab.take_back)
        st.button("Start afresh in this tab", on_click=tab.start_afresh)
    st.stop()


@cache
def _start_sweeping() -> None:
    def sweep() -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            KEEPER.sweep()

    threading.Thread(target=sweep, name="sweeper", daemon=True).start()
