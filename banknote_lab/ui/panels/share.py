"""The Share box, and the runs of a link that wait for a click."""

from collections.abc import Iterator
from urllib.parse import urlencode

import streamlit as st

from banknote_lab.tables.phrases import listed
from banknote_lab.ui.panels.model_files import download_model
from banknote_lab.ui.state import sharing
from banknote_lab.ui.state.links import Link
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain
from banknote_lab.ui.widgets import watch

# Streamlit's own copy button needs a mouse, and the clipboard API needs HTTPS.
COPY_BUTTON = """<button id="copy-link" style="font:inherit;color:#fff;background:#0b7a6d;border:0;
border-radius:.5rem;padding:.45rem 1rem;cursor:pointer">Copy the link</button>
<script>document.getElementById("copy-link").onclick = event => {
  getSelection().selectAllChildren(document.querySelector(".st-key-shared-link code"));
  event.target.textContent = document.execCommand("copy") ? "Copied" : "Selected: now copy it";
}</script>"""
NOT_CARRIED = {"tune": "the search's results", "folds": "the cross-validation's results"}
"""By the kind of job."""


def share_button(session: Session) -> None:
    box = st.popover("Share", icon=":material/share:", key="share", on_change="rerun")
    if box.open:
        with box:
            _share(session, session.link())


def _share(session: Session, link: Link) -> None:
    if link.dataset is None:
        st.markdown("Your rows never go into a link, so a link cannot show this to someone else.")
        if session.model:
            st.markdown("Send the model file instead. They can load it on the Classify page.")
            download_model(session.model, "share")
        return
    st.markdown(f"This link opens this page with {listed(list(carried(session, link)))}.")
    if missing := list(left_out(session, link)):
        st.markdown("It leaves out:" + "".join(f"\n- {plain(each)}" for each in missing))
    address = (st.context.url or "").split("?")[0]
    with st.container(key="shared-link"):
        text = f"{address}?{urlencode(link.to_query(), safe=',:;')}"
        st.code(text, language=None, wrap_lines=True, height=110)
    st.html(COPY_BUTTON, unsafe_allow_javascript=True)


def _runs(numbers: list[int]) -> str:
    return f"run{'s' * (len(numbers) > 1)} {listed([str(each) for each in sorted(numbers)], 30)}"


def carried(session: Session, link: Link) -> Iterator[str]:
    yield "the table"
    yield _runs([link.number, *link.others]) if session.run or link.others else "the settings"
    if link.controls:
        yield "the settings that failed" if link.failed else "your newer settings"
    if "note" in link.to_query():
        yield "the values in the form"
    if link.sandbox:
        yield "Inside's settings and epoch"


def left_out(session: Session, link: Link) -> Iterator[str]:
    linked = {link.number, *link.others}
    if others := [entry.number for entry in session.runs if entry.number not in linked]:
        yield f"{_runs(others)}: it holds only those that Compare overlays"
    for entry in session.runs:
        if entry.number in linked and entry.run.stop_reason == "stopped":
            epochs = f"{entry.run.epochs:,} epochs"
            yield f"that run {entry.number} was stopped: it is trained for {epochs}, and may differ"
    if "train" in session.jobs:
        yield "the training under way, but for its settings"
    yield from (words for kind, words in NOT_CARRIED.items() if kind in session.jobs)
    if session.to_classify:
        yield "the file that you classified"
    if any((link.note or {}).values()) and "note" not in link.to_query():
        yield "the form, since not every field holds a number"
    if session.table.sandbox and sharing.sandbox_is_current(session.table, session.runs):
        yield from (f"on Inside, the {each}" for each in session.table.sandbox.sandbox.left_out)


def awaited_runs_notice(session: Session) -> None:
    awaited, job = session.awaited_here, session.jobs.get(sharing.JOB)
    if not (awaited and awaited.runs and session.run):
        return
    if job and not job.done:
        watch(job, sharing.JOB)
        return
    why = job.failure if job and job.failure else "That may take a while, so it waits for you."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"**The link also has {_runs(list(awaited.runs))} to train.** {plain(why)}")
        st.button("Train the link's runs", on_click=awaited.start, args=(session.jobs,))
