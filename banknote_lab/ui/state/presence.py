"""Who is still here. Streamlit keeps the sessions of visitors who have left, and their tables."""

import asyncio
import threading
from typing import cast
from weakref import WeakKeyDictionary

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from banknote_lab.hosting import memory
from banknote_lab.ui.state.jobs import Jobs
from banknote_lab.ui.state.session import Session

SESSION_BYTES = memory.MEGABYTE
"""About what a visitor's charts and widgets take."""

_visitors: WeakKeyDictionary[Session, str] = WeakKeyDictionary()
_lock = threading.Lock()


def new_session() -> Session:
    context = get_script_run_ctx()
    if context is None or not runtime.exists():
        return Session(Jobs(lambda: True))
    server, visitor = runtime.get_instance(), context.session_id
    session = Session(Jobs(lambda: bool(server.is_active_session(visitor))))
    memory.hold(session, SESSION_BYTES)
    with _lock:
        _visitors[session] = visitor
    return session


def _close_abandoned_sessions() -> None:
    """Without this, a reload would leave the old upload in the way of the new one."""
    with _lock:
        gone = [visitor for session, visitor in _visitors.items() if not session.jobs.present()]
    if not gone:
        return
    server = runtime.get_instance()

    async def close() -> None:
        for visitor in gone:
            if not server.is_active_session(visitor):
                server.close_session(visitor)

    # Sessions may only be closed on the server's own loop.
    loop = cast("asyncio.Future[None]", server.stopped).get_loop()
    asyncio.run_coroutine_threadsafe(close(), loop).result(timeout=10)


memory.when_short.append(_close_abandoned_sessions)
