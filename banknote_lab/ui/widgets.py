"""Pieces that several pages use."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from banknote_lab.charts.rows import best_to_plot
from banknote_lab.models.task import Score
from banknote_lab.runs.diagnosis import Diagnosis
from banknote_lab.runs.separate_test import row_numbers
from banknote_lab.runs.splits import Rows
from banknote_lab.setting_text import describe
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.export import to_csv
from banknote_lab.ui.binding import bound, select, view
from banknote_lab.ui.state.jobs import Job
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.state.view import TABS
from banknote_lab.ui.text import plain

POLL_SECONDS = 0.4


def open_tab(session: Session, group: str) -> tuple[str, DeltaGenerator]:
    """Draw a group of tabs, and give the open one. Only that one is worth computing."""
    names = {title: name for name, title in TABS[group].items()}
    current = session.tabs.get(group, next(iter(TABS[group])))

    def switch(title: str) -> None:
        session.tabs[group] = names[title]

    tabs = st.tabs(list(names), **bound(f"tabs.{group}", TABS[group][current], switch, "default"))
    return current, tabs[list(TABS[group]).index(current)]


def draw(figure: go.Figure, alt: str) -> None:
    on_phone = "Mobi" in st.context.headers.get("User-Agent", "")  # It has no mouse to hover.
    config = {
        "modeBarButtons": [["toImage"]],
        "displayModeBar": True if on_phone else "hover",
        "toImageButtonOptions": {"filename": re.sub(r"\W+", "-", alt.lower()), "scale": 2},
    }
    st.plotly_chart(figure, config=config, alt=alt)
    if note := figure.layout.meta["note"]:
        st.caption(note)


def chart(
    session: Session, alt: str, build: Callable[[], go.Figure], *key: Hashable, of_run: bool = True
) -> None:
    """`key` is whatever the chart depends on, beyond the data and run on show."""
    draw(session.remember((alt, *key), build, of_run), alt)


def scroll_into_view(selector: str, occasion: int) -> None:
    """The browser runs this again whenever `occasion` changes."""
    st.html(
        f"<script>/* {occasion:d} */ setTimeout(() => document.querySelector({selector!r})"
        "?.scrollIntoView({block: 'nearest'}), 30)</script>",
        unsafe_allow_javascript=True,
    )


def diagnosis(found: Diagnosis | None, session: Session | None = None) -> None:
    """With the `session`, a remedy gets a button."""
    if found is None:
        return
    show = st.error if found.name == "Diverged" else st.warning
    show(f"**{found.name}.** {plain(found.advice)}", icon=":material/warning:")
    if session and found.remedy:
        mended = session.settings.changed(**found.remedy)
        st.button(
            f"Train with {describe(mended, list(found.remedy))}",
            icon=":material/build:",
            on_click=lambda: session.train(session.settings.changed(**found.remedy)),
            wrap=True,
        )


def score_card(score: Score) -> None:
    with st.container(border=True, gap="xxsmall", height="stretch"):
        st.metric(score.name, score.value, help=plain(score.meaning))
        st.caption(_unbroken(plain(score.detail)).replace(" right, ", " right  \n"))


def _unbroken(words: str) -> str:
    """A range stays on one line."""
    return words.replace("% to ", "%\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}")


def plottable(session: Session, names: Sequence[str]) -> list[str]:
    """The best to plot first."""
    assert session.dataset is not None
    rank = partial(best_to_plot, session.dataset, names)
    return session.remember(("plottable", *names), rank, of_run=False)


def pick_two_features(session: Session, names: Sequence[str]) -> tuple[str, str] | None:
    """The same pair serves every page."""
    if len(names) < 2 or session.dataset is None:
        return None
    ordered = plottable(session, names)
    x = session.view.x if session.view.x in ordered else ordered[0]
    others = [name for name in ordered if name != x]
    y = session.view.y if session.view.y in others else others[0]
    if len(names) > 2:
        with st.container(horizontal=True):
            select("Across", names, *view(session, "x", x))
            select("Up", [name for name in names if name != x], *view(session, "y", y))
    return x, y


def log_scale_toggle(session: Session) -> None:
    st.toggle("Log scale", **bound(*view(session, "log_scale", session.view.log_scale)))


def csv_button(label: str, table: Callable[[], pd.DataFrame], file_name: str) -> None:
    st.download_button(
        label,
        lambda: to_csv(table()),
        file_name,
        "text/csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def show_table(
    table: pd.DataFrame,
    formats: Mapping[str, str] | None = None,
    labels: Mapping[str, str] | None = None,
    column_config: Mapping[str, Any] | None = None,
    **more: Any,
) -> None:
    """The columns with `formats` stay numbers, so that they sort as such, of four decimals."""
    numbers = {
        name: st.column_config.NumberColumn((labels or {}).get(name), format=pattern, step=0.0001)
        for name, pattern in (formats or {}).items()
    }
    st.dataframe(
        table.round(dict.fromkeys(numbers, 4)),  # Streamlit would cut the digits off.
        column_config={**numbers, **(column_config or {})},
        **{"hide_index": True, "placeholder": "–", **more},
    )


def slice_caption(held: list[str]) -> None:
    if held:
        more = f", and {len(held) - 8} more likewise" if len(held) > 8 else ""
        st.caption(
            "This is a slice. The other features are held at their training median or commonest "
            f"category: {plain(', '.join(held[:8]))}{more}. Rows are drawn by these two features "
            "alone, so one can sit on the other colour and still be classified rightly."
        )


def row_table(dataset: Dataset, rows: Rows, names: list[str], **first: Any) -> pd.DataFrame:
    """Rows of the data with their numbers and classes. `first` are more columns to show."""
    from_test_file = dataset.test_from is not None and (rows >= dataset.test_from).all()
    front = {
        "Test file's row" if from_test_file else "Row": row_numbers(dataset, rows),
        "True class": dataset.labels.iloc[rows].to_numpy(),
        **first,
    }
    features = dataset.features.iloc[rows][names].reset_index(drop=True)
    features.columns = [f"{name} (feature)" if name in front else name for name in names]
    return pd.concat([pd.DataFrame(front), features], axis=1)


@st.fragment(run_every=POLL_SECONDS)
def watch(job: Job, kind: str, also: Callable[[Job], None] | None = None) -> None:
    """A job's progress and its Stop button, until the page can show its result."""
    if job.done:
        st.rerun()
    if place := job.place_in_queue:
        status = f"Waiting for a free worker: number {place} in the queue"
    else:
        status = "Stopping" if job.stopped else job.activity
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.fraction, status)
        st.button("Stop", key=f"stop.{kind}", icon=":material/stop:", on_click=partial(_stop, job))
    if also:
        also(job)


def _stop(job: Job) -> None:
    job.stop()
    job.wait(POLL_SECONDS)


def outcome(job: Job | None, kind: str) -> Any:
    """A job's result, or else None, with its progress or failure on show."""
    if job is None:
        return None
    if not job.done:
        watch(job, kind)
        return None
    if job.failure:
        st.warning(plain(job.failure))
    elif job.stopped:
        cause = "Reached the time limit" if job.timed_out else "Stopped"
        st.caption(f"{cause}. This is the result so far.")
    return job.result
