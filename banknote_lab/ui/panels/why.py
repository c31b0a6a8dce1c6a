"""Why the row in the form got its verdict."""

import numpy as np
import streamlit as st

from banknote_lab.analysis.explaining import explained_class, nearest_rows, shapley
from banknote_lab.charts.explanations import push_bars, what_if_curve
from banknote_lab.charts.rows import scatter
from banknote_lab.models import phrases
from banknote_lab.models.encoding import Values
from banknote_lab.models.entry import Entry, entry_values
from banknote_lab.models.model import Model
from banknote_lab.runs.run import Run
from banknote_lab.ui import widgets
from banknote_lab.ui.binding import select, view
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain


def _pushes(session: Session, run: Run, row: Values) -> None:
    found = session.remember(("shapley", row.tobytes()), lambda: shapley(run, row))
    widgets.chart(
        session, "Each feature's push", lambda: push_bars(run.model, row, found), row.tobytes()
    )
    name = plain(run.task.worded[explained_class(run.model, row)])
    st.caption(
        f"Each bar is one feature's push. Together they move the probability of {name} from "
        f"{phrases.chance(found.base)}, the average of {found.background_rows:,} training rows, to "
        f"{phrases.chance(found.base + found.pushes.sum())}. They are "
        f"{'exact' if found.exact else 'estimated'} Shapley values."
    )


def _what_if(session: Session, model: Model, row: Values) -> None:
    names = model.encoder.names
    name = session.view.vary if session.view.vary in names else names[0]
    select("Vary this, and hold the rest", names, *view(session, "vary", name))
    widgets.chart(
        session,
        "Probability as one feature varies",
        lambda: what_if_curve(model, row, names.index(name)),
        *(row.tobytes(), name, model.threshold),
    )


def _where(session: Session, run: Run, row: Values) -> None:
    encoder = run.model.encoder
    pair = widgets.pick_two_features(session, encoder.names)
    if pair is None:
        st.caption("This view needs two features.")
        return
    indexes = [encoder.names.index(name) for name in pair]
    place = np.where(np.isnan(row), encoder.fills, row)[indexes]
    features = [encoder.inputs[index] for index in indexes]
    widgets.chart(
        session,
        "This row among the training rows",
        lambda: scatter(run.dataset, run.split.train, features, place),
        *(pair, place.tobytes()),
    )


def _similar(session: Session, run: Run, row: Values) -> None:
    rows, distances = session.remember(("nearest", row.tobytes()), lambda: nearest_rows(run, row))
    names = run.model.encoder.names
    table = widgets.row_table(run.dataset, rows, names, Distance=distances.round(2))
    widgets.show_table(table)
    st.caption(f"The nearest training {run.task.noun}s. Distances are in standard deviations.")


def why_panel(session: Session, model: Model, entry: Entry, has_verdict: bool) -> None:
    row = session.remember(("values", *entry.items()), lambda: entry_values(model, entry))
    if not has_verdict:
        # The network's answer means nothing out here, so only the row's place is shown.
        if session.run:
            _where(session, session.run, row)
            _similar(session, session.run, row)
        return
    if session.run is None:
        _what_if(session, model, row)
        st.caption(
            "Each feature's push and the similar rows are left out: they need the training rows, "
            "which a model file does not hold."
        )
        return
    name, tab = widgets.open_tab(session, "why")
    with tab:
        if name == "what-if":
            _what_if(session, model, row)
        else:
            {"pushes": _pushes, "where": _where, "similar": _similar}[name](
                session, session.run, row
            )
