import streamlit as st

from banknote_lab.charts.costs import cost_curves
from banknote_lab.runs import phrases
from banknote_lab.ui import shell, widgets
from banknote_lab.ui.panels.evaluate import accuracy_card
from banknote_lab.ui.text import plain

session = shell.enter_page()

st.markdown(
    "Train a small neural network, written in NumPy, to tell genuine banknotes from forged ones, "
    "or the two classes of a table of your own. Then see how well it does, why it answers as it "
    "does, and how it learned."
)
with st.container(horizontal=True):
    noun = session.model.noun if session.model else "note"
    if st.button(f"Classify a {noun}", type="primary", icon=":material/payments:"):
        st.switch_page(shell.page_file("classify"))
    if st.button("Train your own", icon=":material/model_training:"):
        st.switch_page(shell.page_file("train"))
    if st.button("Upload a table", icon=":material/upload:"):
        session.wants_upload = True
        st.switch_page(shell.page_file("data"))

run = shell.require_run(session, "A result needs test rows.")
_, tally = session.tallies()

result, curve = st.columns([2, 3], gap="medium")
with result:
    st.subheader("The current result", anchor=False)
    with st.container():
        accuracy_card("Test accuracy", tally, "On rows that the network never trained on.")
    st.markdown(f"**{plain(phrases.findings(run.model, tally))}**")
    st.caption(
        f"Always answering {plain(run.majority_class)} would get "
        f"{phrases.percent(run.baseline.accuracy)} right."
    )
with curve:
    st.subheader("How it learned", anchor=False)
    widgets.chart(session, "Cost curves", lambda: cost_curves(run.train_costs, run.test_costs))

shell.next_steps(evaluate="See the full results", inside="Look inside the network")
