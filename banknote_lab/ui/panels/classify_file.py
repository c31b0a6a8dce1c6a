"""Classifying a whole file."""

from functools import partial
from weakref import ref

import streamlit as st

from banknote_lab.analysis.scoring import Scored, score_table
from banknote_lab.models.model import Model
from banknote_lab.tables.export import to_csv
from banknote_lab.ui.binding import bound
from banknote_lab.ui.panels.reading import scoring_upload, show_notes
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain
from banknote_lab.ui.widgets import outcome, show_table

PREVIEW_ROWS = 500
QUICK_CELLS = 200_000


def _preview(model: Model, scored: Scored) -> None:
    preview = scored.table.head(PREVIEW_ROWS)
    own = preview.columns.drop(scored.added)
    prediction, probability, _, *more = scored.added
    chances = [name for name in more if preview[name].dtype.kind == "f"]
    words = [name for name in more if name not in chances and preview[name].str.len().any()]
    show_table(
        preview.astype({name: "str" for name in own if preview[name].dtype == object}),
        dict.fromkeys([probability, *chances], "percent"),
        {probability: f"probability of {model.task.quoted_name}"},
        column_order=[prediction, probability, *words, *chances, *own],
        placeholder="",
    )
    if len(scored.table) > PREVIEW_ROWS:
        st.caption(f"The first {PREVIEW_ROWS} rows. The download has all {len(scored.table):,}.")


def scoring_panel(session: Session, model: Model) -> None:
    upload, form = scoring_upload(session, model.schema), session.table.form
    if upload is None:
        st.caption(
            f"It needs these columns, in any order: {plain(', '.join(model.encoder.names)[:600])}. "
            "Without a header, they are taken by position."
        )
    if upload is None or upload.table is None:
        return
    st.toggle(
        "Add each row's three main reasons",
        **bound("file.reasons", form.file_reasons, partial(setattr, form, "file_reasons")),
    )
    key = (ref(upload), upload.layout, model.network, model.task, form.file_reasons)
    work = partial(score_table, model, upload.table, reasons=form.file_reasons)
    quick = upload.table.frame.size < QUICK_CELLS
    job = session.jobs.find("score", key) or session.jobs.start("score", key, work, quick)
    scored: Scored | None = outcome(job, "score")
    if scored is None:
        if job.done and job.stopped:
            st.button("Classify the file", on_click=session.jobs.cancel, args=("score",))
        return
    show_notes(scored.notes)
    (st.warning if scored.undecided else st.success)("  \n".join(map(plain, scored.summary)))
    st.download_button(
        "Download the results",
        partial(to_csv, scored.table),
        "verdicts.csv",
        "text/csv",
        type="primary",
        on_click="ignore",
        icon=":material/download:",
    )
    _preview(model, scored)
