"""The Data page's choice of table and features, and its charts."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from banknote_lab.charts.rows import distribution, table_scatter
from banknote_lab.charts.split import class_sizes
from banknote_lab.hosting.limits import MAX_GENERATED_ROWS, MAX_NOISE, MIN_ROWS
from banknote_lab.tables.bundled import BUNDLED, SHAPE_ROWS, bundled_dataset
from banknote_lab.tables.dataset import Dataset
from banknote_lab.tables.phrases import count
from banknote_lab.ui import widgets
from banknote_lab.ui.binding import bound, pills, select, view
from banknote_lab.ui.panels.reading import training_upload
from banknote_lab.ui.panels.trouble import Outline, try_split
from banknote_lab.ui.state.session import Session

PREVIEW_ROWS = 200
MAX_FEATURES_IN_VIEW = 8
SHAPES = {name: table.title for name, table in BUNDLED.items() if table.noise is not None}
SOURCES = {name: table.title for name, table in BUNDLED.items() if name not in SHAPES}
SOURCES |= {"shapes": "Shapes", "upload": ":material/upload: Your file"}
FIRST_SHAPE = "spiral"
ROW_COUNTS = (MIN_ROWS, 50, 100, 200, 400, SHAPE_ROWS, 1000, 2000, MAX_GENERATED_ROWS)


def _shape_controls(session: Session, shape: str) -> None:
    def generate(name: str, value: Any) -> None:
        session.use(bundled_dataset(shape, **now | {name: value}))

    assert session.dataset is not None
    usual = {"noise": BUNDLED[shape].noise, "rows": SHAPE_ROWS}
    now: dict[str, Any] = {**usual, **session.dataset.generated_with}
    noise, rows = (bound(name, now[name], partial(generate, name)) for name in ("noise", "rows"))
    with st.container(horizontal=True, gap="medium"):
        pills("Shape", SHAPES, "shape", shape, session.open_table)
        st.slider("Noise", 0.0, MAX_NOISE, step=0.005, format="%.3f", width=155, **noise)
        st.select_slider("Rows", sorted({*ROW_COUNTS, rows["value"]}), width=155, **rows)


def source_picker(session: Session) -> None:
    def pick(chosen: str) -> None:
        opened = [name for name in session.tables if name in SHAPES]
        session.open_table([FIRST_SHAPE, *opened][-1] if chosen == "shapes" else chosen)

    source = session.table.source
    if session.wants_upload or source not in BUNDLED:
        source = "upload"
    chosen = "shapes" if source in SHAPES else source
    pills("Table", SOURCES, "source", chosen, pick, size="large", label_visibility="collapsed")
    with st.container():
        if source in SHAPES:
            _shape_controls(session, source)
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
    label = f"Features in use: {len(used)} of {len(names)}"
    keywords = bound("features", used, pick, "default")
    if len(names) <= MAX_FEATURES_IN_VIEW:
        st.multiselect(label, names, wrap=True, **keywords)
        return
    # A title with the count in use would fold it up again at each change.
    title = f"Choose among the {len(names):,} features"
    folded = st.expander(title, key="more-features", on_change="rerun")
    if folded.open:
        folded.multiselect(label, names, wrap=True, **keywords)
    elif len(used) < len(names):
        st.caption(label)


def _scatter(session: Session, dataset: Dataset, pair: tuple[str, str], can_split: bool) -> None:
    marked = can_split and session.view.mark_test
    widgets.chart(
        session,
        "Two features by class",
        lambda: table_scatter(dataset, pair, session.split().test if marked else None),
        *(pair, marked and tuple(session.settings.split_values.values())),
        of_run=False,
    )
    if can_split:
        st.toggle("Ring the test rows", **bound(*view(session, "mark_test", marked)))


def table_charts(session: Session, dataset: Dataset) -> None:
    """Of the features in use."""
    names, can_split = session.table.features, isinstance(try_split(session), Outline)
    name, tab = widgets.open_tab(session, "data")
    with tab:
        if name == "scatter" and (pair := widgets.pick_two_features(session, names)):
            _scatter(session, dataset, pair, can_split)
        elif name == "sizes":
            widgets.chart(
                session,
                "Class sizes",
                lambda: class_sizes(dataset, session.split() if can_split else None),
                *session.settings.split_values.values(),
                of_run=False,
            )
        elif name == "rows":
            own = dataset.test_from or len(dataset.features)
            rows = np.arange(min(PREVIEW_ROWS, own), dtype=np.int32)
            widgets.show_table(widgets.row_table(dataset, rows, names))
            st.caption(f"The first {len(rows):,} of {count(own, 'row')}.")
        else:
            vary = session.view.vary
            shown = vary if vary in names else widgets.plottable(session, names)[0]
            select("Feature", names, *view(session, "vary", shown))
            build = partial(distribution, dataset, shown)
            widgets.chart(session, "Distribution by class", build, shown, of_run=False)
