"""The parts of the Data page, but for the reading of an upload."""

from functools import partial

import numpy as np
import streamlit as st

from banknote_lab.charts.rows import distribution, table_scatter
from banknote_lab.errors import InputError
from banknote_lab.runs.splits import split_sizes
from banknote_lab.tables.bundled import BUNDLED
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.phrases import count
from banknote_lab.ui import controls, widgets
from banknote_lab.ui.binding import bound, select, view
from banknote_lab.ui.panels.reading import training_upload
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain

PREVIEW_ROWS = 200
SOURCES = {name: table.title for name, table in BUNDLED.items()} | {"upload": "Your file"}


def source_picker(session: Session) -> None:
    source = session.table.source
    if session.wants_upload or source not in BUNDLED:
        source = "upload"
    st.pills(
        "Table",
        list(SOURCES),
        format_func=SOURCES.__getitem__,
        required=True,
        size="large",
        wrap=True,
        **bound("source", source, session.open_table, "default"),
    )
    with st.container():
        if source == "upload":
            training_upload(session)
        else:
            st.caption(BUNDLED[source].about)


def feature_picker(session: Session, dataset: Dataset) -> None:
    def pick(chosen: list[str]) -> None:
        if chosen:
            session.table.pick_features(set(chosen))
            session.train_if_quick()
        else:
            st.toast("The network needs at least one feature.")

    names, used = list(dataset.features), session.table.features
    st.multiselect(
        f"Features in use: {len(used)} of {len(names)}",
        names,
        wrap=len(used) <= 12,
        **bound("features", used, pick, "default"),
    )


def split_controls(session: Session, dataset: Dataset) -> bool:
    """Gives whether the split can be made."""
    controls.setting(session, "test_share")
    controls.setting_grid(session, ("split_seed", "stratify"))
    try:
        sizes = session.remember(
            ("sizes", *session.settings.split_values.values()),
            lambda: split_sizes(dataset, session.split()),
            of_run=False,
        )
    except InputError as error:
        st.error(plain(error))
        return False
    st.table(sizes.rename(index=plain), border="horizontal")
    return True


def _scatter(session: Session, dataset: Dataset, pair: tuple[str, str], can_split: bool) -> None:
    marked = can_split and session.view.mark_test
    widgets.chart(
        session,
        "Two features by class",
        lambda: table_scatter(dataset, pair, session.split().test if marked else None),
        *(pair, marked and tuple(session.settings.split_values.values())),
        of_run=False,
    )
    toggle = bound(*view(session, "mark_test", marked))
    st.toggle("Ring the test rows", disabled=not can_split, **toggle)


def table_charts(session: Session, dataset: Dataset, can_split: bool) -> None:
    """Of the features in use."""
    names = session.table.features
    name, tab = widgets.open_tab(session, "data")
    with tab:
        if name == "scatter" and (pair := widgets.pick_two_features(session, names)):
            _scatter(session, dataset, pair, can_split)
        elif name == "rows":
            rows = np.arange(min(PREVIEW_ROWS, len(dataset.features)), dtype=np.int32)
            st.dataframe(widgets.row_table(dataset, rows, names), hide_index=True)
            st.caption(f"The first {len(rows):,} of {count(len(dataset.features), 'row')}.")
        else:
            shown = session.view.vary if session.view.vary in names else names[0]
            select("Feature", names, *view(session, "vary", shown))
            build = partial(distribution, dataset, shown)
            widgets.chart(session, "Distribution by class", build, shown, of_run=False)
