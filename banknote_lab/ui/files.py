"""Taking a file from the browser."""

from collections.abc import Callable

import streamlit as st

from banknote_lab.errors import InputError
from banknote_lab.hosting import memory
from banknote_lab.hosting.limits import MAX_FILE_BYTES
from banknote_lab.ui.streamlit_internals import take_uploaded_file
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
        file = take_uploaded_file(st.session_state[f"{key}.{count}"])
        if file is None:
            return
        st.session_state[f"{key}.count"] = count + 1
        try:
            take(*file)
        except InputError as error:
            st.session_state[f"{key}.refusal"] = f"{file[0]} was not used. {error}"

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
