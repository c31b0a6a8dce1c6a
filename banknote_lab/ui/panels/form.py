"""The form for one row, and its verdict."""

import html
from functools import partial
from typing import Literal

import pandas as pd
import streamlit as st

from banknote_lab.charts.style import CLASS_COLOURS, GREY, faded
from banknote_lab.errors import InputError
from banknote_lab.models.encoding import CategoryInput, Input
from banknote_lab.models.entry import Entry, entry_of_line, entry_of_row, line_order, read_entry
from banknote_lab.models.model import Model
from banknote_lab.runs import phrases
from banknote_lab.runs.run import Run
from banknote_lab.ui.state.session import Session
from banknote_lab.ui.text import plain
from banknote_lab.ui.widgets import scroll_into_view

SCROLL_ABOVE_FIELDS = 12


def _submit(session: Session, entry: Entry, source: str = "") -> None:
    """Classify `entry` if it is complete."""
    if (model := session.model) is None:
        return
    session.entry, session.classified = entry, None
    session.entry_source = source
    st.session_state["form.submissions"] = st.session_state.get("form.submissions", 0) + 1
    try:
        read_entry(model, entry)
        session.classified = entry
    except InputError as error:
        st.session_state["form.fault"] = str(error)


def _fill(session: Session, entry: Entry, source: str = "") -> None:
    session.entry_version += 1
    _submit(session, entry, source)


def open_row(session: Session, run: Run, row: int) -> None:
    truth = run.dataset.labels.iloc[row]
    source = f"Row {row + 1:,}, kept back from training. Its true class is {truth}."
    _fill(session, entry_of_row(run.model, run.dataset, row), source)
    session.tabs["classify"] = "form"


def _fill_from_test_row(session: Session, run: Run, side: int) -> None:
    rows = run.split.test[run.dataset.is_positive[run.split.test] == side]
    turn = st.session_state[f"form.turn.{side}"] = st.session_state.get(f"form.turn.{side}", -1) + 1
    open_row(session, run, int(rows[turn % len(rows)]))


def _fill_from_line(session: Session, model: Model) -> None:
    line = st.session_state["form.line"]
    try:
        if line.strip():
            _fill(session, entry_of_line(model, line))
            st.session_state["form.line"] = ""
    except InputError as error:
        session.classified = None
        st.session_state["form.fault"] = str(error)


def _field(feature: Input, key: str, text: str) -> None:
    blank = ", or blank" * feature.had_gaps
    with st.container(gap="xxsmall"):
        if isinstance(feature, CategoryInput):
            options = [*sorted(feature.categories + feature.rare), *[""] * feature.had_gaps]
            if text and text not in options:
                options.append(text)
            st.selectbox(
                plain(feature.name),
                options,
                options.index(text) if text in options else None,
                lambda option: option or "(missing)",
                key=key,
                placeholder="Choose",
            )
        else:
            st.text_input(plain(feature.name), text, key=key, max_chars=60, autocomplete="off")
            st.caption(f"Range {feature.low:.5g} to {feature.high:.5g}{blank}")


def entry_form(session: Session, model: Model) -> None:
    if run := session.run:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Try a test {model.noun}", width="content")
            for side, name in enumerate(model.classes):
                st.button(
                    plain(name),
                    key=f"form.example.{side}",
                    icon=":material/casino:",
                    on_click=partial(_fill_from_test_row, session, run, side),
                    disabled=run.test.positives == (0 if side else run.test.total),
                )
    inputs = model.encoder.inputs
    keys = {
        feature.name: f"form.{session.entry_version}.{feature.kind}.{feature.name}"
        for feature in inputs
    }

    def classify() -> None:
        typed = {name: st.session_state[key] or "" for name, key in keys.items()}
        _submit(session, typed)

    with st.form("form"):
        height: int | Literal["content"] = 380 if len(inputs) > SCROLL_ABOVE_FIELDS else "content"
        with (
            st.container(height=height, border=False),
            st.grid(2 + (len(inputs) > 4), min_column_width=130),
        ):
            for feature in inputs:
                _field(feature, keys[feature.name], session.entry.get(feature.name, ""))
        st.form_submit_button("Classify", type="primary", on_click=classify, width="stretch")
    st.text_input(
        "Or paste a line",
        key="form.line",
        placeholder=", ".join(line_order(model)),
        on_change=partial(_fill_from_line, session, model),
    )


def _card(heading: str, lines: list[str], colour: str) -> None:
    paragraphs = "".join(
        f"<p style='margin:.3rem 0 0'>{html.escape(line)}</p>" for line in lines if line
    )
    size = "2rem" if len(heading) < 24 else "1.35rem"
    st.html(
        f"<div id='verdict' role='status' style='border-left:.5rem solid {colour};"
        f"background:{faded(colour, 0.14)};border-radius:.5rem;padding:.9rem 1.1rem;"
        "overflow-wrap:anywhere;scroll-margin:5rem 0 1rem'>"
        f"<strong style='font-size:{size};line-height:1.2'>{html.escape(heading)}</strong>"
        f"{paragraphs}</div>"
    )


def _verdict_card(model: Model, verdict: pd.Series, source: str) -> None:
    prediction, probability, remark = verdict
    if prediction:
        side = model.classes.index(prediction)
        own = probability if side else 1 - probability
        lines = [f"Probability of {prediction}: {phrases.chance(own)}"]
        if model.threshold != 0.5:
            limit = phrases.chance(model.threshold)
            lines.append(f"The threshold is set to answer {model.classes[1]} above {limit}.")
        _card(prediction, [*lines, remark and f"Note that {remark}.", source], CLASS_COLOURS[side])
    else:
        lead = "Here, " if pd.isna(probability) else f"This {model.noun} is "
        _card("No verdict", [f"{lead}{remark.replace('no verdict: ', '')}.", source], GREY)


def verdict_panel(session: Session, model: Model) -> pd.Series | None:
    """Show the verdict on the row last classified, or why there is none."""
    verdict = None
    if fault := st.session_state.pop("form.fault", None):
        with st.container(key="verdict-fault"):
            st.error(plain(fault))
    elif session.classified is None:
        _card(f"No {model.noun} yet", ["Fill in the form, and the verdict appears here."], GREY)
        return None
    else:
        entry = session.classified
        verdict = session.remember(
            ("verdict", model.threshold, *entry.items()),
            lambda: model.classify(read_entry(model, entry)).iloc[0],
        )
        _verdict_card(model, verdict, session.entry_source)
    # On a phone this panel is below the form.
    scroll_into_view("#verdict, .st-key-verdict-fault", st.session_state.get("form.submissions", 0))
    return verdict
