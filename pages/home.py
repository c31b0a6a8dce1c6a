import streamlit as st

from banknote_lab.models import phrases
from banknote_lab.ui import shell
from banknote_lab.ui.live.film import show_film
from banknote_lab.ui.text import plain

session = shell.enter_page()

film, offer = st.columns([3, 2], gap="large", vertical_alignment="center")
with film:
    st.markdown("**A small neural network learns to tell genuine banknotes from forged ones.**")
    show_film()
with offer:
    st.markdown(
        "Each dot is a real note, placed by two measurements of its photograph. The shading is "
        "the network's answer, and it improves with every pass over the notes."
    )
    st.markdown(
        "Train one yourself, on these notes or on a table of your own. Then see how well it does, "
        "and why it answers as it does."
    )
    with st.container(horizontal=True):
        noun = session.model.task.noun if session.model else "note"
        if st.button(f"Classify a {noun}", type="primary", icon=":material/payments:"):
            st.switch_page(shell.page_file("classify"))
        if st.button("Play with it", icon=":material/hub:"):
            st.switch_page(shell.page_file("inside"))
        if st.button("Train your own", icon=":material/model_training:"):
            st.switch_page(shell.page_file("train"))
        if st.button("Upload a table", icon=":material/upload:"):
            session.wants_upload = True
            st.switch_page(shell.page_file("data"))

run = shell.require_run(session, "A result needs test rows.")
with st.container(border=True):
    st.markdown(
        f"**Your current network, on {plain(run.dataset.name)}, gets "
        f"{phrases.percent(run.test.accuracy)} right** of the {run.test.total:,} rows that it "
        f"never trained on. {plain(run.task.outcome(run.test))}"
    )
    st.caption(
        f"Always answering {plain(run.majority_class)} would get "
        f"{phrases.percent(run.baseline.accuracy)} right."
    )
    shell.go_to("evaluate", "See the full results")
