"""Everything that leans on what Streamlit does not promise to keep.

tests/ui/test_streamlit_internals.py, and test_shell.py and test_reload.py in tests/browser, fail
when any of it changes.
"""

import asyncio
from dataclasses import dataclass, field
from typing import cast

import streamlit as st
from streamlit import runtime
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.fragment import FragmentStorage
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
from streamlit.runtime.uploaded_file_manager import UploadedFile

# Streamlit files every change of the query string as a step in the browser's history. Back
# would then walk through addresses of one page, none of which shows anything else.
_ONE_STEP_FOR_EACH_PAGE = """<script>if (!Object.hasOwn(history, "pushState")) {
  history.pushState = (state, title, url) => {
    const samePage = new URL(url, location).pathname === location.pathname;
    History.prototype[samePage ? "replaceState" : "pushState"].call(history, state, title, url);
  };
}</script>"""
# Without a mouse a table's toolbar is always up, and covers the tabs or fields above it.
_HIDDEN = """<style>div:has(> .st-key-adjustments), .st-key-adjustments {display: none}
@media (hover: none) {
  [data-testid=stDataFrame] [data-testid=stElementToolbar] {display: none}
}</style>"""


def adjust_frontend() -> DeltaGenerator:
    """Gives a hidden container, for whatever else is only there to run in the browser."""
    st.html(_HIDDEN)
    hidden = st.container(key="adjustments")
    hidden.html(_ONE_STEP_FOR_EACH_PAGE, unsafe_allow_javascript=True)
    return hidden


@dataclass(frozen=True)
class Connection:
    """One load of the page in one browser tab. Any thread may use it."""

    server: runtime.Runtime
    id: str
    _state: SessionState = field(compare=False)
    _fragments: FragmentStorage = field(compare=False)

    @classmethod
    def of_this_run(cls) -> "Connection | None":
        """None without a real server, as under AppTest."""
        context = get_script_run_ctx()
        server = runtime.get_instance() if runtime.exists() else None
        if context is None or type(server) is not runtime.Runtime:
            return None
        state = context.session_state._state
        return cls(server, context.session_id, state, context.fragment_storage)

    def is_open(self) -> bool:
        return self.server.is_active_session(self.id)

    def drop_old_callbacks(self) -> None:
        """Streamlit keeps those of every widget it ever drew, and so a file that was replaced."""
        widgets = self._state._new_widget_state
        on_show = {*self._state._old_state, *widgets.states}
        for widget in widgets.widget_metadata.keys() - on_show:
            widgets.widget_metadata.pop(widget, None)

    def discard(self) -> bool:
        """Unless it is open, let go of its widgets, whose callbacks keep a visitor's data alive."""

        async def close() -> bool:
            if self.is_open():
                return False
            self.server.close_session(self.id)
            # Closing alone is not enough: the server's loop still refers to the last one it served.
            self._state.clear()
            self._state._new_widget_state.widget_metadata.clear()
            self._fragments.clear()
            return True

        # Sessions may only be closed on the server's own loop.
        loop = cast("asyncio.Future[None]", self.server.stopped).get_loop()
        return asyncio.run_coroutine_threadsafe(close(), loop).result()


def take_uploaded_file(value: object) -> tuple[str, bytes] | None:
    """An uploader's name and bytes. Streamlit would keep them, outside the memory budget."""
    context = get_script_run_ctx()
    # A second rerun may report the file again, after it has been taken and removed.
    if not isinstance(value, UploadedFile) or context is None:
        return None
    context.uploaded_file_mgr.remove_file(context.session_id, value.file_id)  # type: ignore[attr-defined]
    return value.name, value.getvalue()
