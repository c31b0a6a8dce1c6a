from functools import partial

import numpy as np
import streamlit as st

from banknote_lab.charts.rows import distribution, table_scatter
from banknote_lab.errors import InputError
from banknote_lab.runs import phrases
from banknote_lab.runs.splits import split_sizes
from banknote_lab.tables.bundled import BUNDLED, bundled_dataset
from banknote_lab.ui import controls, shell, widgets
from banknote_lab.ui.binding import bound, select, view
from banknote_lab.ui.panels.reading import training_upload
from banknote_lab.ui.text import plain

PREVIEW_ROWS = 200
SOURCES = {name: table.title for name, table in BUNDLED.items()} | {"upload": "Your file"}

session = shell.enter_page()


def pick_source(name: str) -> None:
    session.wants_upload = name == "upload"
    upload = session.uploads.get("training")
    chosen = (upload and upload.dataset) if session.wants_upload else bundled_dataset(name)
    if chosen and chosen is not session.dataset:
        session.use(chosen)


bundled = session.dataset and session.dataset.bundled
source = bundled if bundled and not session.wants_upload else "upload"
st.pills(
    "Table",
    list(SOURCES),
    format_func=SOURCES.__getitem__,
    required=True,
    size="large",
    wrap=True,
    **bound("source", source, pick_source, "default"),
)
with st.container():
    if source == "upload":
        training_upload(session)
    else:
        st.caption(BUNDLED[source].about)
if session.dataset is None:
    if session.loaded:
        st.info("A model file holds no rows. A table picked here takes the place of that model.")
    st.stop()

dataset = session.dataset
names = list(dataset.features)
charts, choices = st.columns([3, 2], gap="medium")

with choices:
    controls.feature_picker(session, names)
    controls.setting(session, "test_share")
    controls.setting_grid(session, ("split_seed", "stratify"))
    try:
        sizes = session.remember(
            ("sizes", *session.settings.split.values()),
            lambda: split_sizes(dataset, session.split()),
            of_run=False,
        )
        st.table(sizes.rename(index=plain), border="horizontal")
    except InputError as error:
        st.error(plain(error))

with charts:
    name, tab = widgets.open_tab(session, "data")
with tab:
    if name == "scatter" and (pair := widgets.pick_two_features(session, names)):
        build = partial(table_scatter, dataset, *pair)
        widgets.chart(session, "Two features by class", build, pair, of_run=False)
    elif name == "rows":
        rows = np.arange(min(PREVIEW_ROWS, len(dataset.features)), dtype=np.int32)
        st.dataframe(widgets.row_table(dataset, rows, names), hide_index=True)
        st.caption(f"The first {len(rows):,} of {phrases.count(len(dataset.features), 'row')}.")
    else:
        shown = session.view.vary or names[0]
        select("Feature", names, *view(session, "vary", shown))
        widgets.chart(
            session,
            "Distribution by class",
            lambda: distribution(dataset, shown),
            shown,
            of_run=False,
        )

shell.next_steps(train="Train on this table", evaluate="See the results")
