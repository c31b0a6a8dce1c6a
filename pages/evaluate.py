import streamlit as st

from banknote_lab.runs import phrases
from banknote_lab.runs.diagnosis import low_recall
from banknote_lab.ui import shell, widgets
from banknote_lab.ui.panels.evaluate import PANELS, accuracy_card, threshold_controls
from banknote_lab.ui.text import plain

session = shell.enter_page()
run = shell.require_run(session, "Evaluation needs test rows.")
threshold, noun = session.view.threshold, run.model.noun
training, test = session.tallies()
untwinned = session.remember(("twins", threshold), lambda: run.tally(run.untwinned_rows, threshold))

with st.grid(4, min_column_width=150):
    accuracy_card("Test accuracy", test, "On rows that the network never trained on.")
    accuracy_card("Training accuracy", training, "On the rows that it learned from.")
    accuracy_card(
        "Without twins",
        untwinned,
        "On the test rows whose values no training row repeats. A twin can simply be remembered.",
    )
    accuracy_card(
        "Majority baseline",
        run.baseline,
        f"On the test rows, by always answering {plain(run.majority_class)}.",
    )

with st.container():
    st.markdown(f"**{plain(phrases.findings(run.model, test))}**")
    if warning := low_recall(run.model, test):
        widgets.finding(warning)
    withheld, checked = session.remember(("withheld", threshold), lambda: run.withheld(threshold))
    if withheld:
        st.caption(
            f"Classify would give no verdict on {withheld:,} of "
            f"{'these' if checked == test.total else 'a sample of'} {checked:,} test {noun}s, for "
            "their gaps or for being unlike the training rows. Here each counts by its probability."
        )

threshold_controls(session, run)
name, tab = widgets.open_tab(session, "evaluate")
with tab:
    PANELS[name](session, run, test)

shell.next_steps(classify=f"Classify a {noun}", compare="Improve the model")
