"""Who is still here. Streamlit keeps the sessions of visitors who have left, and their tables."""

import threading
from weakref import WeakKeyDictionary

from banknote_lab.hosting import memory
from banknote_lab.ui import streamlit_internals
from banknote_lab.ui.state.session import Session

_connections: WeakKeyDictionary[Session, str] = WeakKeyDictionary()
_lock = threading.Lock()


def attach(session: Session) -> None:
    """Tie a session's work to the browser tab that this script runs for."""
    if connection := streamlit_internals.connection_id():
        session.jobs.present = streamlit_internals.connection_check(connection)
        with _lock:
            _connections[session] = connection


def _close_abandoned_sessions() -> None:
    """Without this, a reload would leave the old upload in the way of the new one."""
    with _lock:
        gone = [each for session, each in _connections.items() if not session.jobs.present()]
    if gone:
        streamlit_internals.close_if_disconnected(gone)


memory.when_short.append(_close_abandoned_sessions)
