import streamlit as st

from banknote_lab.ui import shell
from banknote_lab.ui.panels import handover, train

session = shell.enter_page()
if session.dataset is None:
    shell.offer_data(session, "Training needs a table.")
    st.stop()

train.top_bar(session)
results, choices = st.columns([3, 2], gap="medium")
with results:
    train.results(session)
with choices:
    train.choices(session)
    handover.hand_over(session)

shell.next_steps(evaluate="Evaluate this run", compare="Compare and tune", inside="Look inside")
