from typing import Any

import streamlit as st

from banknote_lab.models import phrases
from banknote_lab.ui import shell, widgets
from banknote_lab.ui.live.film import show_film
from banknote_lab.ui.text import plain

session = shell.enter_page()

film, offer = st.columns([3, 2], gap="medium", vertical_alignment="center")
with film:
    st.markdown("**A small neural network learns to tell genuine banknotes from forged ones.**")
    show_film()
with offer:
    st.markdown(
        "Each dot is a real note, placed by two measurements of its photograph. The shading is "
        "the network's answer. Train one yourself, on these notes or on a table of your own, and "
        "see why it answers as it does."
    )
    noun = session.model.task.noun if session.model else "note"
    actions = [
        (f"Classify a {noun}", "payments", "classify"),
        ("Look inside", "hub", "inside"),
        ("Train your own", "model_training", "train"),
        ("Upload a table", "upload", "data"),
    ]
    for pair in (actions[:2], actions[2:]):
        with st.container(horizontal=True, wrap=False):
            for label, icon, page in pair:
                kind: Any = "primary" if page == "classify" else "secondary"
                if st.button(label, type=kind, icon=f":material/{icon}:", width="stretch"):
                    session.wants_upload = page == "data"
                    st.switch_page(shell.page_file(page))

run = shell.require_run(session, "A result needs test rows.")
summary = session.summary()

st.subheader("The current result", anchor=False)
card, words = st.columns([1, 3], gap="medium", vertical_alignment="center")
with card:
    widgets.score_card(summary.headline[0])
with words:
    st.markdown(f"**{plain(summary.outcome)}**")
    st.caption(
        f"{plain(summary.data)}. Always answering {plain(run.majority_class)} would get "
        f"{phrases.percent(run.baseline.accuracy)} right."
    )
    shell.go_to("evaluate", "See the full results")
