"""What the page says of the work that the server keeps for this tab, and how to have it go."""

import streamlit as st

from banknote_lab.hosting.limits import KEPT_MINUTES
from banknote_lab.ui.presence import Tab, this_tab
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain

HOW_IT_IS_KEPT = (
    "Your files and runs stay in this server's memory, where only this browser tab can reach "
    f"them. They outlast a reload, and go {KEPT_MINUTES} minutes after you leave, or sooner if "
    "memory runs short."
)
WHY_GONE = {
    "expired": f"It is kept for {KEPT_MINUTES} minutes after you leave.",
    "crowded out": "The server needed its memory while you were away.",
    "unknown": "You were away for long, or the server has restarted.",
}


def forget_button(session: Session) -> None:
    tab = this_tab()
    if session.has_work or tab.earlier:
        with st.popover("Forget my data", type="tertiary", key="forget"):
            st.markdown(HOW_IT_IS_KEPT)
            st.button("Forget it all now", type="primary", on_click=tab.forget)
            if tab.earlier and not tab.arrived_on:
                st.button("Go to this tab's other work", on_click=tab.go_back)


def kept_work_notices(session: Session) -> None:
    tab = this_tab()
    if tab.arrived_on != session.page or session.has_files:  # The visitor has moved on.
        tab.fate = tab.arrived_on = None
    if tab.arrived_on and (earlier := tab.earlier):
        dataset = earlier.session.dataset
        on = f" on {plain(dataset.name)}" if dataset else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"Your earlier work{on} is still kept for this tab.")
            st.button("Back to my work", on_click=tab.go_back)
    if words := _what_has_gone(session, tab):
        st.info(words)


def _what_has_gone(session: Session, tab: Tab) -> str:
    what = "an uploaded table" if session.lost == "upload" else "a model file"
    if tab.fate == "forgotten":
        return "**Your files and runs are forgotten.** The server no longer holds them."
    if tab.fate:
        left = (
            "Upload the file again to go on."
            if session.lost
            else "This page comes from its address."
        )
        return f"**Your earlier work is no longer here.** {WHY_GONE[tab.fate]} {left}"
    if session.lost:
        return (
            f"**This address was showing {what}, which is not here.** Files never go into a link: "
            "only the browser tab that uploaded one can see it."
        )
    return ""
