"""The parts of the Evaluate page."""

from functools import partial

import pandas as pd
import streamlit as st

from banknote_lab.analysis.explaining import IMPORTANCE_ROWS, permutation_importance
from banknote_lab.analysis.plane import Plane
from banknote_lab.charts import evaluation as charts
from banknote_lab.runs import phrases
from banknote_lab.runs.diagnosis import low_recall
from banknote_lab.runs.metrics import Tally
from banknote_lab.runs.run import Run
from banknote_lab.ui import widgets
from banknote_lab.ui.shell import page_file
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain

MAX_MISTAKES_SHOWN = 200
QUICK_IMPORTANCE_INPUTS = 100


def accuracy_card(title: str, tally: Tally, meaning: str) -> None:
    low, high = map(phrases.percent, tally.interval)
    with st.container(border=True, gap="xxsmall", height="stretch"):
        st.metric(title, phrases.percent(tally.accuracy), help=meaning)
        interval = f"  \n95% interval: {low} to {high}" if tally.total else ""
        st.caption(f"{phrases.right_of(tally)} right{interval}")


def headline(session: Session, run: Run) -> Tally:
    """The cards and sentences above the tabs. Gives the test rows' tally."""
    threshold, (training, test) = session.threshold, session.tallies()
    cards = [
        ("Test accuracy", test, "On rows that the network never trained on."),
        ("Training accuracy", training, "On the rows that it learned from."),
    ]
    if len(run.untwinned_rows) < test.total:
        meaning = "On the test rows that no training row repeats. A twin can simply be remembered."
        count = partial(run.tally, run.untwinned_rows, threshold)
        cards.append(("Without twins", session.remember(("twins", threshold), count), meaning))
    always = f"On the test rows, by always answering {plain(run.majority_class)}."
    cards.append(("Majority baseline", run.baseline, always))
    with st.grid(len(cards), min_column_width=150):
        for card in cards:
            accuracy_card(*card)

    with st.container():
        st.markdown(f"**{plain(phrases.findings(run.model, test))}**")
        if warning := low_recall(run.model, test):
            widgets.finding(warning)
        withheld, tried = session.remember(
            ("withheld", threshold), partial(run.withheld, threshold)
        )
        if withheld:
            st.caption(
                f"Classify would give no verdict on {withheld:,} of "
                f"{'these' if tried == test.total else 'a sample of'} {tried:,} test "
                f"{run.model.noun}s, for their gaps or for being unlike the training rows. Here "
                "each counts by its probability."
            )
    return test


def scores(session: Session, run: Run, tally: Tally) -> None:
    negative, positive = map(plain, run.model.classes)
    meanings = {
        "Precision": (
            phrases.percent(tally.precision),
            f"When it says {positive}, how often that is right.",
        ),
        "Recall": (
            phrases.percent(tally.recall),
            f"Of all that really is {positive}, the share that it finds.",
        ),
        "F1": (phrases.decimal(tally.f1), "Precision and recall in one number: 1 is perfect."),
        "AUC": (
            phrases.decimal(run.ranking.auc),
            f"How often {positive} scores above {negative}, at any threshold: 0.5 is guessing.",
        ),
        "Log loss": (
            phrases.decimal(run.ranking.log_loss),
            "How far off the probabilities are: 0 is perfect, 0.693 a coin toss.",
        ),
    }
    left, right = st.columns([3, 2], gap="medium")
    cells = [(f"**{name}**", value, text) for name, (value, text) in meanings.items()]
    table = pd.DataFrame(cells, columns=["Score", "Test rows", "What it means"])
    left.table(table, border="horizontal", hide_index=True)
    with right:
        build = partial(charts.confusion_matrix, tally, run.model.classes)
        widgets.chart(session, "Confusion matrix", build, tally)


def curves(session: Session, run: Run, tally: Tally) -> None:
    if tally.positives in (0, tally.total):
        st.info("These curves need test rows of both classes. Stratify the split.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        widgets.chart(session, "ROC curve", partial(charts.roc_curve, run, tally), tally)
        st.caption("Each point is one threshold. The nearer the top left corner, the better.")
    with right:
        build = partial(charts.precision_recall_curve, run, tally)
        widgets.chart(session, "Precision-recall curve", build, tally)
        st.caption("The nearer the top right, the better. It tells more when a class is rare.")


def mistakes(session: Session, run: Run, tally: Tally) -> None:
    threshold = session.threshold
    rows = session.remember(
        ("mistakes", threshold), lambda: run.mistaken_rows(threshold)[:MAX_MISTAKES_SHOWN].copy()
    )
    if not len(rows):
        st.success("No test row is misclassified at this threshold.")
        return
    extra = {"Probability": run.probabilities[rows], "Form": "Open"}
    table = widgets.row_table(run.dataset, rows, run.model.encoder.names, **extra)
    st.dataframe(
        table,
        hide_index=True,
        column_order=["Form", *table.columns.drop("Form")],
        column_config={
            "Form": st.column_config.ButtonColumn(
                "", width="small", alignment="left", type="primary", key="open-mistake"
            ),
            "Probability": widgets.probability_column(f"Probability of {run.model.classes[1]}"),
        },
    )
    wrong = tally.total - tally.correct
    part = f"The first {len(rows)} of {wrong:,} mistakes" if len(rows) < wrong else "Every mistake"
    st.caption(f"{part}, the most confident first. Open one to see why it went wrong.")
    if click := st.session_state.get("open-mistake"):
        session.table.form.hold_row(run, int(rows[click.row]))
        session.table.form.ask()
        session.tabs["classify"] = "form"
        st.switch_page(page_file("classify"))


def surface(session: Session, run: Run, _tally: Tally) -> None:
    pair = widgets.pick_two_features(session, run.model.encoder.names)
    if pair is None:
        st.info("A surface needs two features. Switch on another on the Data page.")
        return
    plane, threshold = Plane.of(run.model, *pair), session.threshold
    build = partial(charts.decision_surface, run, plane, threshold)
    widgets.chart(session, "Decision surface", build, pair, threshold)
    st.caption("The shading is the model's answer. Rings mark the test rows it really gets wrong.")
    widgets.slice_caption(plane.held())


def importance(session: Session, run: Run, tally: Tally) -> None:
    quick = run.model.encoder.width <= QUICK_IMPORTANCE_INPUTS and sum(run.resolved.layers) <= 256
    work = partial(permutation_importance, run)
    job = session.jobs.find("importance", run.key)
    # A link can open this tab, and must not start heavy work.
    if job is None and (quick or st.button("Measure importance")):
        job = session.jobs.start("importance", run.key, work, quick)
    table = widgets.outcome(job, "importance")
    if table is not None:
        widgets.chart(session, "Permutation importance", partial(charts.importance_bars, table))
    elif job and job.done:
        st.button("Measure again", on_click=session.jobs.cancel, args=("importance",))
    sample = f" on a sample of {IMPORTANCE_ROWS:,} test rows" * (tally.total > IMPORTANCE_ROWS)
    st.caption(
        f"Each feature is shuffled in turn{sample}. The more the cost rises, the more the model "
        "relies on it. Features that repeat each other can both look unimportant."
    )


def calibration(session: Session, run: Run, _tally: Tally) -> None:
    widgets.chart(session, "Calibration", partial(charts.calibration_plot, run))
    inflated = " Balanced class weights inflate the rarer class." * (run.positive_weight != 1)
    st.caption(
        "On the diagonal, a probability of 70% comes true 70% of the time. Larger dots stand for "
        f"more rows, and small ones stray by chance.{inflated}"
    )


PANELS = {
    "scores": scores,
    "curves": curves,
    "mistakes": mistakes,
    "surface": surface,
    "importance": importance,
    "calibration": calibration,
}
