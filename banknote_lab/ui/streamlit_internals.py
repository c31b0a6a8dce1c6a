"""Everything that leans on what Streamlit does not promise to keep.

tests/ui/test_streamlit_internals.py and tests/browser/test_shell.py fail when any of it changes.
"""

import asyncio
from collections.abc import Callable, Collection
from functools import partial
from typing import cast

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

# Streamlit files every change of the query string as a step in the browser's history. Back
# would then walk through addresses of one page, none of which shows anything else.
_ONE_STEP_FOR_EACH_PAGE = """<script>if (!Object.hasOwn(history, "pushState")) {
  history.pushState = (state, title, url) => {
    const samePage = new URL(url, location).pathname === location.pathname;
    History.prototype[samePage ? "replaceState" : "pushState"].call(history, state, title, url);
  };
}</script>"""
_TAKES_NO_ROOM = (
    "<style>div:has(> .st-key-adjustments), .st-key-adjustments {display: none}</style>"
)


def adjust_frontend() -> None:
    st.html(_TAKES_NO_ROOM)
    with st.container(key="adjustments"):
        st.html(_ONE_STEP_FOR_EACH_PAGE, unsafe_allow_javascript=True)


def connection_id() -> str | None:
    """Streamlit's name for the browser tab that this script runs for. None without a server."""
    context = get_script_run_ctx()
    return context.session_id if context and runtime.exists() else None


def connection_check(connection: str) -> Callable[[], bool]:
    """Tells any thread whether that tab is still there."""
    return partial(runtime.get_instance().is_active_session, connection)


def close_if_disconnected(connections: Collection[str]) -> None:
    """Let go of their session state at once."""
    server = runtime.get_instance()

    async def close() -> None:
        for connection in connections:
            if not server.is_active_session(connection):
                server.close_session(connection)

    # Sessions may only be closed on the server's own loop.
    loop = cast("asyncio.Future[None]", server.stopped).get_loop()
    asyncio.run_coroutine_threadsafe(close(), loop).result(timeout=10)


def take_uploaded_file(value: object) -> tuple[str, bytes] | None:
    """An uploader's name and bytes. Streamlit would keep them, outside the memory budget."""
    context = get_script_run_ctx()
    # A second rerun may report the file again, after it has been taken and removed.
    if not isinstance(value, UploadedFile) or context is None:
        return None
    context.uploaded_file_mgr.remove_file(context.session_id, value.file_id)  # type: ignore[attr-defined]
    return value.name, value.getvalue()
