"""Classifying a whole file."""

from functools import partial
from weakref import ref

import streamlit as st

from banknote_lab.analysis.scoring import Scored, score_table
from banknote_lab.models.model import Model
from banknote_lab.tables.export import to_csv
from banknote_lab.ui.panels.reading import scoring_upload, show_notes
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain
from banknote_lab.ui.widgets import outcome, probability_column

PREVIEW_ROWS = 500
QUICK_CELLS = 200_000


def scoring_panel(session: Session, model: Model) -> None:
    upload = scoring_upload(session, model.schema)
    if upload is None:
        st.caption(
            f"It needs these columns, in any order: {plain(', '.join(model.encoder.names)[:600])}. "
            "Without a header, they are taken by position."
        )
    if upload is None or upload.table is None:
        return
    frame = upload.table.frame
    key = (ref(upload), upload.layout, model.network, model.task)
    start = partial(
        session.jobs.start,
        "score",
        key,
        partial(score_table, model, upload.table),
        frame.size < QUICK_CELLS,
    )
    job = session.jobs.find("score", key) or start()
    scored: Scored | None = outcome(job, "score")
    if scored is None:
        if job.done and job.stopped:
            st.button("Classify the file", on_click=session.jobs.cancel, args=("score",))
        return
    show_notes(scored.notes)
    (st.warning if scored.undecided else st.success)("  \n".join(map(plain, scored.summary)))
    preview = scored.table.head(PREVIEW_ROWS)
    own, (prediction, probability, _, remark, *_) = list(frame), scored.added
    heading = f"probability of {model.task.worded[1]}"
    shown = preview.astype({name: "str" for name in own if preview[name].dtype == object})
    remarks = [remark] if preview[remark].str.len().any() else []
    st.dataframe(
        shown,
        hide_index=True,
        column_order=[prediction, probability, *remarks, *own],
        column_config={
            probability: probability_column(heading),
            remark: st.column_config.Column(width="medium"),
        },
        placeholder="",
    )
    if len(frame) > PREVIEW_ROWS:
        st.caption(f"The first {PREVIEW_ROWS} rows. The download has all {len(frame):,}.")
    st.download_button(
        "Download the results",
        partial(to_csv, scored.table),
        "verdicts.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
