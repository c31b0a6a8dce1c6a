import streamlit as st

from banknote_lab.ui import shell
from banknote_lab.ui.panels import data, split

session = shell.enter_page()

data.source_picker(session)
dataset = session.dataset
if dataset is None:
    if session.model:
        st.info("A model file holds no rows. A table picked here takes the place of that model.")
    st.stop()
if session.awaits_upload:  # Another table's charts would pass for the file's.
    st.stop()

charts, choices = st.columns([3, 2], gap="medium")
with charts:
    data.table_charts(session, dataset)
with choices:
    data.feature_picker(session, dataset)
    split.split_panel(session, dataset)

shell.next_steps(train="Train on this table", evaluate="See the results")
