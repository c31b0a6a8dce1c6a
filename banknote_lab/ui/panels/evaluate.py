"""The parts of the Evaluate page."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from banknote_lab.analysis.explaining import IMPORTANCE_ROWS, permutation_importance
from banknote_lab.analysis.plane import Plane
from banknote_lab.charts import evaluation as charts
from banknote_lab.charts.surface import decision_surface
from banknote_lab.models.phrases import decimal, percent
from banknote_lab.runs.run import Run
from banknote_lab.runs.summary import TOP_SHARE, class_table
from banknote_lab.ui import widgets
from banknote_lab.ui.shell import page_file
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain

MAX_MISTAKES_SHOWN = 200
QUICK_WEIGHTS = 10_000_000
"""Features × weights, up to which importance is measured without being asked for."""


def headline(session: Session) -> None:
    summary = session.summary()
    with st.grid(len(summary.headline), min_column_width=150):
        for score in summary.headline:
            widgets.score_card(score)
    with st.container(gap="xsmall"):
        st.markdown(f"**{plain(summary.outcome)}**")
        st.caption(plain(" ".join([summary.split, *summary.caveats])))
        widgets.diagnosis(summary.diagnosis, session)


def scores(session: Session, run: Run) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        build = partial(charts.confusion_matrix, run.test, run.task)
        widgets.chart(session, "Confusion matrix", build, run.test)
    cells = [
        (f"**{it.name}**", it.value, plain(f"{it.meaning} {it.detail}"))
        for it in session.summary().scores
    ]
    table = pd.DataFrame(cells, columns=["Score", "Result", "What it means"])
    right.table(table, border="horizontal", hide_index=True)
    if run.task.averages_classes:
        # Streamlit's own format would cut 91.67% down to 91.6%.
        formats = {"Precision": percent, "Recall": percent, "F1": decimal, "Test rows": "{:,}"}
        classes = session.remember(("classes",), partial(class_table, run))
        right.dataframe(classes.style.format(formats), hide_index=True, placeholder="–")


def _gain(run: Run) -> str:
    [(place, curve)] = run.ranking.curves.items()
    return (
        f"The top {TOP_SHARE:.0%} of the test rows holds {curve.recall_in_top(TOP_SHARE):.0%} of "
        f"the {plain(run.task.rows_of(place))}."
    )


def curves(session: Session, run: Run) -> None:
    if not run.ranking.curves:
        st.info("These curves need test rows of more than one class. Stratify the split.")
        return
    shown = [
        ("ROC curve", charts.roc_curve, "The nearer the top left corner, the better."),
        ("Precision and recall", charts.precision_recall_curve, "The top right is best."),
    ]
    if run.seeks_rare_class:
        shown = [("Gains", charts.gains_chart, _gain(run)), *reversed(shown)]
    for column, (name, build, reading) in zip(st.columns(len(shown)), shown, strict=True):
        with column:
            widgets.chart(session, name, partial(build, run), run.test)
            st.markdown(f"**{name}.** {reading}")
    st.caption(
        "A line is one class against the rest, from calling no row that class to calling them "
        "all. Its dot is where the model's answers stand."
    )


def mistakes(session: Session, run: Run) -> None:
    rows = session.remember(
        ("mistakes", session.threshold), lambda: run.mistaken_rows[:MAX_MISTAKES_SHOWN].copy()
    )
    if not len(rows):
        st.success("No test row is misclassified.")
        return
    task, chances = run.task, run.chances[rows]
    called = np.array(task.classes)[task.decide(chances)]
    extra = {"Called": called, "Probability": task.quoted_chance(chances), "Form": "Open"}
    table = widgets.row_table(run.dataset, rows, run.model.encoder.names, **extra)
    widgets.show_table(
        table,
        {"Probability": "percent"},
        {"Probability": f"Probability of {task.quoted_name}"},
        column_order=["Form", *table.columns.drop("Form")],
        column_config={
            "Form": st.column_config.ButtonColumn(
                "", width="small", alignment="left", type="primary", key="open-mistake"
            ),
        },
    )
    wrong = run.test.total - run.test.correct
    part = f"The first {len(rows)} of {wrong:,} mistakes" if len(rows) < wrong else "Every mistake"
    st.caption(f"{part}, the most confident first. Open one to see why it went wrong.")
    if click := st.session_state.get("open-mistake"):
        session.table.form.hold_row(run, int(rows[click.row]))
        session.table.form.ask()
        session.tabs["classify"] = "form"
        st.switch_page(page_file("classify"))


def surface(session: Session, run: Run) -> None:
    pair = widgets.pick_two_features(session, run.model.encoder.names)
    if pair is None:
        st.info("A surface needs two features. Switch on another on the Data page.")
        return
    plane = session.remember(("plane", pair), partial(Plane.of, run.model, *pair))
    build = partial(decision_surface, run, plane)
    widgets.chart(session, "Decision surface", build, pair, session.threshold)
    st.caption("The shading is the model's answer. Rings mark the test rows it really gets wrong.")
    widgets.slice_caption(plane.held())


def importance(session: Session, run: Run) -> None:
    quick = len(run.model.encoder.inputs) * run.model.network.parameters.size <= QUICK_WEIGHTS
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
    sample = f" on a sample of {IMPORTANCE_ROWS:,} test rows" * (run.test.total > IMPORTANCE_ROWS)
    st.caption(
        f"Each feature is shuffled in turn{sample}. The more the cost rises, the more the model "
        "relies on it. Features that repeat each other can both look unimportant."
    )


def calibration(session: Session, run: Run) -> None:
    widgets.chart(session, "Calibration", partial(charts.calibration_plot, run))
    st.caption(
        "On the diagonal, a probability of 70% comes true 70% of the time. Larger dots stand for "
        "more rows, and small ones stray by chance."
    )


PANELS = {
    "scores": scores,
    "curves": curves,
    "mistakes": mistakes,
    "surface": surface,
    "importance": importance,
    "calibration": calibration,
}
