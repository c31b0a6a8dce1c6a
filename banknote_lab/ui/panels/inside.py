"""The parts of the Inside page."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from banknote_lab.analysis import walkthrough
from banknote_lab.analysis.plane import Plane
from banknote_lab.charts.diagram import strongest_first
from banknote_lab.charts.learning import replay, unit_gallery
from banknote_lab.runs import phrases
from banknote_lab.runs.run import Run
from banknote_lab.ui import widgets
from banknote_lab.ui.binding import bound, select, view
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain
from nn.trace import Step, trace_step

GALLERY_UNITS = 9
STAGES = {"forward": "1 Forward", "cost": "2 Cost", "backward": "3 Backward", "update": "4 Update"}


def play(session: Session, run: Run) -> None:
    stage, guide = st.columns([3, 2], gap="medium")
    with guide:
        pair = widgets.pick_two_features(session, run.model.encoder.names)
        plane = pair and Plane.of(run.model, *pair)
        unit = session.view.unit if plane and run.settings.layers else None
        if plane and run.settings.layers:
            select(
                "Shade the plane by",
                range(run.settings.layers[0] + 1),
                *("unit", unit or 0, lambda n: setattr(session.view, "unit", n or None)),
                format_func=lambda n: f"first-layer unit {n}" if n else "the network's answer",
            )
        st.markdown(
            "Press **Play**, or drag the slider. Three things move together:\n"
            "- **The plane** shows what the network answers at each place.\n"
            "- **The links** are its weights: teal positive, violet negative, thick strong.\n"
            "- **The dot** on the cost curve shows how far training has come."
        )
        if plane:
            widgets.slice_caption(plane.held())
        else:
            st.caption("The plane needs two features, so it is left out.")
    with stage:
        build = partial(replay, run, plane, unit - 1 if unit else None)
        widgets.chart(session, "Training, replayed", build, pair, unit)


def units(session: Session, run: Run) -> None:
    if not run.settings.layers:
        st.info("Logistic regression has no hidden units. Add a layer on the Train page.")
        return
    pair = widgets.pick_two_features(session, run.model.encoder.names)
    if pair is None:
        st.info("This view needs two features. Switch on another on the Data page.")
        return
    ranked, first = strongest_first(run.model.network, 1).tolist(), 0
    if len(ranked) > GALLERY_UNITS:
        first = st.selectbox(
            "Units, the strongest first",
            range(0, len(ranked), GALLERY_UNITS),
            format_func=lambda at: f"{at + 1} to {min(at + GALLERY_UNITS, len(ranked))}",
            width=240,
        )
    plane = Plane.of(run.model, *pair)
    build = partial(unit_gallery, plane, ranked[first : first + GALLERY_UNITS])
    with st.container(width=560):
        widgets.chart(session, "Each first-layer unit's view", build, pair, first)
    st.caption(
        "Each unit can only draw one straight edge: teal where its output is high, violet where "
        "it is below zero. Later layers combine these edges into curves."
    )
    widgets.slice_caption(plane.held())


def _gradient_check(step: Step) -> None:
    st.markdown("**Is the backward pass right?** Nudge one weight, and see how the cost moves.")
    table = pd.DataFrame(
        {
            "Weight": f"W{check.layer + 1}[{check.unit + 1}, {check.source + 1}]",
            "Backward pass": f"{check.backward:.8g}",
            "Finite difference": f"{check.finite_difference:.8g}",
        }
        for check in step.checks
    )
    st.table(table, border="horizontal", hide_index=True)
    st.caption(f"They differ by at most {walkthrough.largest_disagreement(step):.1e}.")


def one_step(session: Session, run: Run) -> None:
    asked, stage, networks = session.view.epoch, session.view.step, dict(run.snapshots)
    row = session.view.row or int(run.split.train[0]) + 1
    epoch = min(networks, key=lambda kept: abs(kept - asked))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rows = len(run.dataset.features)
        st.number_input("Row", 1, rows, width=150, **bound(*view(session, "row", row)))
        select("Weights as at epoch", networks, *view(session, "epoch", epoch), width=170)
        st.segmented_control(
            "Stage",
            list(STAGES),
            required=True,
            format_func=STAGES.__getitem__,
            size="large",
            wrap=True,
            **bound(*view(session, "step", stage), "default"),
        )
    if epoch != asked:
        st.warning(f"The weights of epoch {asked:,} were not kept. These are the nearest.")

    model, rate = run.model, run.settings.learning_rate
    label = int(run.dataset.is_positive[row - 1])
    inputs = model.encoder.encode(run.values(np.array([row - 1])))[0]
    step = session.remember(
        ("step", row, epoch), lambda: trace_step(networks[epoch], inputs, label, rate)
    )
    st.markdown(
        f"Row {row:,} is **{plain(model.classes[label])}**, so *y* = {label}. Its features, as "
        f"the network gets them, are *A*₀. These weights give {plain(model.classes[1])} a "
        f"probability of {phrases.chance(step.probability)}."
    )
    activation = run.settings.activation
    lines = {
        "forward": partial(walkthrough.forward_lines, step, activation),
        "cost": partial(walkthrough.cost_lines, step, label),
        "backward": partial(walkthrough.backward_lines, step, activation, label),
        "update": partial(walkthrough.update_lines, step, rate),
    }[stage]()
    for line in lines:
        st.markdown(f"${line.equation}$ &emsp; :gray[{line.meaning}]")
        st.latex(rf"\small {line.numbers}")
    if stage == "backward":
        _gradient_check(step)
    elif stage == "update":
        st.markdown(f"This row's cost goes from **{step.cost:.6g}** to **{step.cost_after:.6g}**.")
        st.caption(
            "This is plain gradient descent on one row. Training averages the slopes of many rows "
            "and adds the penalty's, and Adam and L-BFGS make cleverer steps from the same slopes."
        )


PANELS = {"play": play, "units": units, "step": one_step}
