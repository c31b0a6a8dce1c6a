"""Taking a file from the browser."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MAX_FILE_BYTES
from banknote_lab.ui.text import plain

BUDGET_PER_BYTE = 8
"""Keeping and reading a file takes about this many times its size."""


def receive(
    label: str,
    key: str,
    take: Callable[[str, bytes], object],
    max_megabytes: int = MAX_FILE_BYTES // memory.MEGABYTE,
) -> None:
    """An uploader that hands over a file's name and bytes, and is then empty again."""
    count = st.session_state.get(f"{key}.count", 0)

    def hand_over() -> None:
        file, context = st.session_state[f"{key}.{count}"], get_script_run_ctx()
        # A second rerun may report the file again, after it has been taken and removed.
        if not isinstance(file, UploadedFile) or context is None:
            return
        st.session_state[f"{key}.count"] = count + 1
        try:
            take(file.name, file.getvalue())
        except InputError as error:
            st.session_state[f"{key}.refusal"] = f"{file.name} was not used. {error}"
        # Streamlit would keep every file until the session ends, outside the memory budget.
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]

    # The server holds a file whole before the app can refuse it, so the browser has to.
    allowed = min(st.get_option("server.maxUploadSize"), max_megabytes)
    affordable = max(memory.budget() // memory.MEGABYTE // BUDGET_PER_BYTE, 1)
    st.file_uploader(
        label,
        key=f"{key}.{count}",
        on_change=hand_over,
        max_upload_size=min(allowed, affordable),
    )
    if affordable < allowed:
        st.caption(f"This server's memory allows files of up to {affordable} MB.")
    if refusal := st.session_state.pop(f"{key}.refusal", None):
        st.error(plain(refusal))
