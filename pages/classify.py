import streamlit as st

from banknote_lab.ui import shell, widgets
from banknote_lab.ui.panels.classify_file import scoring_panel
from banknote_lab.ui.panels.form import entry_form
from banknote_lab.ui.panels.model_files import model_file_panel, scorecard
from banknote_lab.ui.panels.verdict import verdict_panel

session = shell.enter_page()
model = session.model
if model is None:
    model_file_panel(session)
    shell.require_run(session, "The form needs a model.")
    st.stop()

if session.table.loaded:
    scorecard(model)
name, tab = widgets.open_tab(session, "classify")
with tab:
    if name == "model":
        model_file_panel(session)
    elif name == "file":
        scoring_panel(session, model)
    else:
        question, answer = st.columns(2, gap="medium")
        with question:
            entry_form(session, model)
        with answer:
            verdict_panel(session, model)
        if model.schema.banknotes:
            st.caption(
                "The first three numbers describe a wavelet transform, which picks out the fine "
                "detail in a note's image. Its settings were never published, so they cannot be "
                "measured from a photo. This is a lesson, not a forgery detector."
            )

shell.next_steps(evaluate="How good is this model?", train="Train your own")
