"""The Inside page: a sandbox that opens on the run on show."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from banknote_lab.analysis.sandbox.sandbox import Sandbox
from banknote_lab.analysis.sandbox.setup import Setup
from banknote_lab.errors import InputError
from banknote_lab.paths import APP_FOLDER
from banknote_lab.runs.run import Run, run_key
from banknote_lab.tables.phrases import listed
from banknote_lab.ui import shell
from banknote_lab.ui.live import component
from banknote_lab.ui.live.exchange import Exchange, Request
from banknote_lab.ui.state.session import Session

REQUEST = "inside.request"
# While an answer is on its way, Streamlit would fade the picture that is still playing.
NEVER_FADED = "<style>.st-key-live-inside { opacity: 1 !important }</style>"


@cache
def _files() -> dict[str, str]:
    script = Path(component.__file__).with_name("network_from_scratch.py")
    downloads = script, APP_FOLDER / "data" / "banknote.csv"
    return component.web_files() | {path.name: path.read_text("utf-8") for path in downloads}


def _linked_setup(session: Session, run: Run) -> Setup:
    """What the link asked for. Version 1 named Inside's choices among the other pages'."""
    view, base = session.view, Setup.of_run(run)
    setup = base.changed(x=view.x, y=view.y)
    if session.tabs.pop("inside", None) == "step":
        row = view.row or int(run.split.train[0]) + 1
        setup = setup.changed(
            view="step", row=row, stage=view.step, epoch=min(view.epoch, base.epoch)
        )
    setup, faults = Setup.from_query(session.table.sandbox_link, setup)
    session.link_faults += faults
    return setup


def _open(session: Session, run: Run, name: str) -> Exchange:
    table, faults = session.table, len(session.link_faults)
    if table.sandbox:
        table.sandbox_link = {}
    try:
        sandbox = Sandbox(run, _linked_setup(session, run))
    except InputError as error:
        if not table.sandbox_link:
            st.warning(str(error))
            st.stop()
        session.link_faults.append(str(error))
        sandbox = Sandbox(run)
    exchange = table.sandbox = Exchange(sandbox, name)
    exchange.unit, session.view.unit = session.view.unit, None
    if len(session.link_faults) > faults:
        st.rerun()  # They are shown above the page.
    return exchange


def current_exchange(session: Session) -> Exchange:
    """The visitor's sandbox as they left it, unless a run that it did not ask for is on show."""
    exchange: Exchange | None = session.table.sandbox
    key = session.run.key if session.run else None
    wanted, meanwhile = (exchange and exchange.awaited) or ("", "")
    if exchange and key == meanwhile != wanted:
        return exchange  # Its run is still to come, or has diverged.
    run = shell.require_run(session, "Looking inside needs a training run and its rows.")
    assert session.shown is not None
    name = f"Run {session.shown.number}"
    if exchange and key == wanted and not exchange.sandbox.setup.member:
        exchange.sandbox.run, exchange.run_name, exchange.awaited = run, name, None
        exchange.notice = _handed_over(exchange.sandbox, run, name)
        exchange.renew()
    opened_on = exchange and exchange.sandbox.run
    if exchange and opened_on and (opened_on.key, opened_on.dataset) == (key, run.dataset):
        return exchange
    return _open(session, run, name)


def _handed_over(sandbox: Sandbox, run: Run, name: str) -> str:
    if sandbox.shows_weights_of(run):
        return f"{name} has these very weights, and the other pages now use it."
    without = f", without the {listed(sandbox.left_out)}" if sandbox.left_out else ""
    return f"{name} was trained with these settings{without}, and the other pages now use it."


def _train(session: Session, exchange: Exchange) -> None:
    sandbox, exchange.wants_training = exchange.sandbox, False
    settings = sandbox.run_settings(sandbox.setup.epoch)
    if sandbox.dataset is not session.dataset and sandbox.dataset.bundled:
        session.table.sandbox, session.table.sandbox_link = None, {}
        session.use(sandbox.dataset)
        session.table.sandbox = exchange
    exchange.awaited = run_key(sandbox.dataset, settings), session.run.key if session.run else None
    session.train(settings)


def _note_request(request: Any) -> None:
    st.session_state[REQUEST] = request


@st.fragment
def live_picture(session: Session, exchange: Exchange) -> None:
    request = Request.model_validate(st.session_state.pop(REQUEST, None) or {})
    message, sandbox = exchange.answer(request), exchange.sandbox
    if exchange.wants_training:
        _train(session, exchange)
        st.session_state[REQUEST] = request  # To be answered once the page has been drawn again.
        st.rerun()
    session.table.sandbox_link = sandbox.setup.to_query(Setup.of_run(sandbox.run))
    # A batch of epochs ahead means that it is playing, and the address can wait for the pause.
    if request.action or request.start <= request.epoch:
        shell.write_address(session)
    component.show("inside", message, None if request.id else _files(), _note_request)
